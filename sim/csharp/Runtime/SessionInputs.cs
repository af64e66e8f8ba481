namespace Replayd
{
    using System;
    using System.Collections.Generic;
    using Replayd.Internal;

    // The calls through which everything from outside the game comes.
    public sealed partial class Session
    {
        // A replay can give back only one seed, and one value for each setting.
        private readonly HashSet<string> settingNames = new HashSet<string>();
        private bool hasSeed;

        /// <summary>Records a seed and returns it. Under replayd it returns the recorded one, or 0.</summary>
        public ulong Seed(ulong seed)
        {
            try
            {
                if (begun) throw new SessionException($"Seed was called after Begin; call it before the world is made");
                if (hasSeed)
                {
                    throw new SessionException(
                        $"Seed was called twice; a recording has one seed, so pass any other as an input");
                }
                hasSeed = true;
                if (target != null) return target.Setup.ReadSeed();
                if (recorder != null) recorder.Header.Seed = seed;
            }
            catch (SessionException error)
            {
                Stop(error);
            }
            return seed;
        }

        /// <summary>As <see cref="Seed(ulong)"/>. A negative seed is recorded in two's complement.</summary>
        public long Seed(long seed) => unchecked((long)Seed((ulong)seed));

        /// <summary>As <see cref="Seed(long)"/>, with the lower 32 bits of the recorded seed.</summary>
        public int Seed(int seed) => unchecked((int)Seed((long)seed));

        /// <summary>
        /// Records a value from outside the game, and returns it. Under replayd it returns the recorded one.
        /// A name may come several times in a step. Before <see cref="Begin"/>, it is a setting of the match.
        /// </summary>
        public long InputInt(string name, long value) => InputInt(name, value, long.MinValue, long.MaxValue);

        /// <summary>As <see cref="InputInt(string, long)"/>. A wider recorded value fails the run.</summary>
        public int InputInt(string name, int value) => (int)InputInt(name, value, int.MinValue, int.MaxValue);

        /// <summary>As <see cref="InputInt(string, long)"/>, for a double.</summary>
        public double InputFloat(string name, double value)
        {
            Record(name, Bits.OfDouble(value) == 0)?.Float(value);
            if (!Replay(name, out JsonValue recorded)) return value;
            if (recorded == null) return 0;
            return recorded.TryFloat(out double number) ? number : Mismatch(name, recorded, "a number", value);
        }

        /// <summary>As <see cref="InputInt(string, long)"/>, for a float.</summary>
        public float InputFloat(string name, float value) => (float)InputFloat(name, (double)value);

        /// <summary>As <see cref="InputInt(string, long)"/>, for a flag.</summary>
        public bool InputBool(string name, bool value)
        {
            Record(name, !value)?.Bool(value);
            if (!Replay(name, out JsonValue recorded)) return value;
            if (recorded == null) return false;
            return recorded.Kind == JsonKind.Bool ? recorded.IsTrue : Mismatch(name, recorded, "true or false", value);
        }

        /// <summary>
        /// As <see cref="InputInt(string, long)"/>, for a string. It returns what a replay will: an empty string for
        /// null, and U+FFFD for half of a surrogate pair.
        /// </summary>
        public string InputText(string name, string value)
        {
            value = Utf8.Repair(value);
            Record(name, value.Length == 0)?.Text(value);
            if (!Replay(name, out JsonValue recorded)) return value;
            if (recorded == null) return "";
            return recorded.Kind == JsonKind.Text ? recorded.Text : Mismatch(name, recorded, "a text", value);
        }

        /// <summary>Records bytes from outside the game. Under replayd it overwrites them.</summary>
        public void InputBytes(string name, byte[] bytes) => InputBytes(name, bytes, 0, bytes?.Length ?? 0);

        /// <summary>As <see cref="InputBytes(string, byte[])"/>, for a range of an array.</summary>
        public void InputBytes(string name, byte[] bytes, int offset, int count)
        {
            if (!Arrays.Has(bytes, offset, count))
            {
                Stop(new SessionException($"the input \"{name}\" has a range that is outside its array"));
                return;
            }
            var range = new ArraySegment<byte>(bytes ?? Array.Empty<byte>(), offset, count);
            Record(name, Arrays.IsZero(range))?.Base64(range);
            if (!Replay(name, out JsonValue recorded)) return;
            byte[] replayed = recorded == null ? new byte[count] : recorded.ToBytes();
            if (replayed?.Length == count) replayed.CopyTo(range.Array, offset);
            else Mismatch(name, recorded, FormattableString.Invariant($"{count} bytes in Base64"), bytes);
        }

        private long InputInt(string name, long value, long least, long most)
        {
            Record(name, value == 0)?.Int(value);
            if (!Replay(name, out JsonValue recorded)) return value;
            if (recorded == null) return 0;
            if (!recorded.TryInt(out long number)) return Mismatch(name, recorded, "a whole number", value);
            return number >= least && number <= most ? number : Mismatch(name, recorded, "32 bits", value);
        }

        // Returns where to write the value, or null if it is not to be written.
        private JsonWriter Record(string name, bool isZero)
        {
            if (name == null)
            {
                Stop(new SessionException($"an input has a name that is null"));
            }
            else if (!begun && !settingNames.Add(name))
            {
                Stop(new SessionException(
                    $"the input \"{name}\" came twice before Begin; give each setting of the match its own name"));
            }
            return begun ? recorder?.Inputs.Add(name, isZero) : recorder?.Header.Setting(name);
        }

        // Returns false if the game keeps its own value. Otherwise a value that is null was left out, as a zero is.
        private bool Replay(string name, out JsonValue recorded)
        {
            recorded = begun ? target?.Run?.NextInput(name) : target?.Setup.Settings.Find(name);
            return begun ? target != null : recorded != null;
        }

        private T Mismatch<T>(string name, JsonValue recorded, string wanted, T own)
        {
            const string remedy = "record again if the game's inputs have changed";
            string input = FormattableString.Invariant($"the input \"{name}\" of step {match.Step}");
            Stop(new SessionException($"{input} was recorded as {recorded}, but the game wants {wanted}; {remedy}"));
            return own;
        }
    }
}
