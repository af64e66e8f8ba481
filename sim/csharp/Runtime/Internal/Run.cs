namespace Replayd.Internal
{
    using System.Collections.Generic;

    /// <summary>A "run" request that is under way. It hands out the recorded inputs, and gathers the result.</summary>
    internal sealed class Run
    {
        private readonly List<JsonValue> inputs;
        private readonly long end;
        // Each is null unless it was asked for.
        private readonly JsonWriter checksums;
        private readonly JsonWriter parts;

        private readonly CallCounts calls = new CallCounts();
        // The inputs of the step that is under way are those from first to past.
        private int first;
        private int past;

        public Run(JsonValue request, int step)
        {
            JsonValue list = request["inputs"];
            bool hasSteps = request["from"].TryInt(out long from) & request["count"].TryInt(out long count);
            if (!hasSteps || from < 0 || count < 0 || count > int.MaxValue - from)
            {
                throw new SessionException($"\"run\" needs from and count, each 0 or more", SessionException.BadParams);
            }
            if (list.Kind != JsonKind.Array && list.Kind != JsonKind.Null)
            {
                throw new SessionException($"the inputs of \"run\" must be an array", SessionException.BadParams);
            }
            inputs = list.Elements ?? new List<JsonValue>();
            end = from + count;
            CheckOrder(from);
            if (from != step)
            {
                throw new SessionException($"cannot run from step {from}, since the game is at step {step}");
            }
            if (request["checksums"].IsTrue) checksums = new JsonWriter();
            if (request["parts"].IsTrue) parts = new JsonWriter();
        }

        public bool EndsAt(int step) => step == end;

        public void BeginStep(int step)
        {
            calls.Clear();
            first = past;
            for (; past < inputs.Count && StepOf(inputs[past]) == step; past++)
            {
                JsonValue payload = inputs[past]["payload"];
                if (payload.Kind != JsonKind.Object)
                {
                    throw new SessionException(
                        $"an input of step {step}: {payload} is not an object with a value for each name");
                }
            }
        }

        /// <summary>Returns null for a value that was left out.</summary>
        public JsonValue NextInput(string name)
        {
            int index = first + calls.Next(name);
            return index < past ? inputs[index]["payload"].Find(name) : null;
        }

        public void EndStep(Fields fields)
        {
            checksums?.Next().Checksum(fields.Checksum);
            if (parts != null) fields.WriteParts(parts.Next());
        }

        public void WriteResult(JsonWriter result)
        {
            result.Raw('{');
            if (checksums != null) result.Key("checksums").Raw('[').Raw(checksums).Raw(']');
            if (parts != null) result.Key("parts").Raw('[').Raw(parts).Raw(']');
            result.Raw('}');
        }

        private static long StepOf(JsonValue input) => input["step"].TryInt(out long step) ? step : -1;

        private void CheckOrder(long earliest)
        {
            foreach (JsonValue input in inputs)
            {
                long step = StepOf(input);
                if (step < earliest || step >= end)
                {
                    throw new SessionException(
                        $"the inputs of \"run\" must be in order, and within its steps", SessionException.BadParams);
                }
                earliest = step;
            }
        }
    }
}
