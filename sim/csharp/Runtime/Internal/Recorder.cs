namespace Replayd.Internal
{
    using System;
    using System.Collections.Generic;
    using System.IO;

    /// <summary>
    /// Writes the text format while a person plays. A step becomes a frame, which waits until it is confirmed, is
    /// written, and then stays in the ring for a while. After an exception it can only be disposed of.
    /// </summary>
    internal sealed class Recorder : IDisposable
    {
        // This ends a recording whose game never confirms, before it takes all the memory.
        private const int MostWaiting = 3600;

        private readonly string name;
        private readonly SessionOptions options;
        private readonly Fields fields;
        private readonly Ring ring;
        private readonly StateWriter states = new StateWriter();
        // The lines for the next write.
        private readonly JsonWriter output = new JsonWriter();
        // The steps after the last that was written, in order.
        private readonly List<Frame> waiting = new List<Frame>();
        // Only frames that wait need lines. So a few buffers go round, and soon fit the longest.
        private readonly Stack<JsonWriter> spareLines = new Stack<JsonWriter>();

        private FileStream file;
        private int written;
        private int confirmed;
        private int furthest;
        // The furthest step at the call of Desync, and -1 before it.
        private int desyncStep = -1;

        public Recorder(string name, SessionOptions options, Fields fields)
        {
            this.name = name;
            this.options = options;
            this.fields = fields;
            ring = new Ring(options);
            Points.SetRecording(ring, true);
        }

        public Header Header { get; } = new Header();

        public InputWriter Inputs { get; } = new InputWriter();

        /// <summary>Writes the header and step 0, and returns the file's path.</summary>
        public string Begin()
        {
            Header.Write(output, name, options);
            Frame first = AddFrame(0);
            if (options.Attach)
            {
                using (Points.Pause()) first.Lines.Key("snapshot").Base64(options.Snapshot());
            }
            file = RecordingFile.Create(name, options);
            WriteConfirmed();
            return file.Name;
        }

        public void EndStep(int step)
        {
            AddFrame(step);
            if (!options.Rollback) confirmed = step;
            // A confirmation may come before the rewind that it causes. By the next new step that has been done.
            if (step <= furthest) return;
            furthest = step;
            WriteConfirmed();
            if (waiting.Count > MostWaiting)
            {
                const string remedy = "call Confirm as the players' inputs arrive";
                throw new SessionException(
                    $"no step after {written} has been confirmed, and the game is at step {step}; {remedy}");
            }
        }

        public void Confirm(int step) => confirmed = Math.Max(confirmed, step);

        public void Rewind(int step)
        {
            if (step < written)
            {
                const string remedy = "confirm a step only once all inputs before it have arrived";
                throw new SessionException(
                    $"cannot rewind to step {step}, since step {written} was confirmed; {remedy}");
            }
            int kept = step - written;
            for (int i = kept; i < waiting.Count; i++)
            {
                spareLines.Push(waiting[i].Lines);
                ring.Release(waiting[i]);
            }
            waiting.RemoveRange(kept, waiting.Count - kept);
            Inputs.Clear();
            Points.Drop();
        }

        public void Mark(string text)
        {
            BeginLine(output, written).Key("mark").Text(text).Raw("}\n");
            Write();
        }

        public void Desync()
        {
            if (desyncStep >= 0) return;
            WriteConfirmed();
            desyncStep = furthest;
            Mark("desync");
            foreach (Frame frame in ring.Frames)
            {
                BeginLine(output, written).Key("earlier");
                BeginLine(output, frame.Step);
                AddState(frame);
                output.Raw("}}\n");
                Write();
            }
        }

        public void End()
        {
            WriteConfirmed();
            BeginLine(output, written).Raw(",\"end\":true}\n");
            Write();
        }

        public void Dispose()
        {
            Points.SetRecording(ring, false);
            try
            {
                file?.Dispose();
            }
            catch (IOException)
            {
                // Every write is flushed, so this only repeats the error of one that failed.
            }
        }

        private static JsonWriter BeginLine(JsonWriter json, int step) => json.Raw("{\"step\":").Int(step);

        // Takes the inputs so far, and the state that has just been described.
        private Frame AddFrame(int step)
        {
            Frame frame = ring.NewFrame();
            frame.Step = step;
            frame.Lines = spareLines.Count > 0 ? spareLines.Pop() : new JsonWriter();
            frame.Lines.Clear();
            Inputs.WriteLines(frame.Lines, step - 1);
            Inputs.Clear();
            BeginLine(frame.Lines, step).Key("checksum").Checksum(fields.Checksum);
            fields.WriteParts(frame.Lines.Key("parts"));
            if (ring.IsOn)
            {
                frame.State.CopyFrom(fields.Parts);
                frame.Table = fields.Table;
                Points.Take(frame.Trace);
            }
            waiting.Add(frame);
            return frame;
        }

        private void WriteConfirmed()
        {
            int count = 0;
            for (; count < waiting.Count && waiting[count].Step <= confirmed; count++)
            {
                Frame frame = waiting[count];
                output.Raw(frame.Lines);
                spareLines.Push(frame.Lines);
                if (frame.Step <= desyncStep && ring.IsOn) AddState(frame);
                output.Raw("}\n");
                written = frame.Step;
                ring.Add(frame);
            }
            waiting.RemoveRange(0, count);
            if (count > 0) Write();
        }

        private void AddState(Frame frame)
        {
            states.Write(output.Key("state"), frame.State, frame.Table);
            if (frame.Trace.Count > 0) frame.Trace.Write(output.Key("trace"));
        }

        private void Write()
        {
            try
            {
                output.MoveTo(file);
            }
            catch (Exception error)
            {
                throw new SessionException($"cannot write to {file.Name}: {error.Message}");
            }
        }
    }
}
