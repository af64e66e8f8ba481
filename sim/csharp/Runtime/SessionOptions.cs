namespace Replayd
{
    using System;
    using System.Collections.Generic;
    using Replayd.Internal;

    /// <summary>Configures a <see cref="Session"/>, which takes a copy when it opens.</summary>
    public sealed class SessionOptions
    {
        /// <summary>The recording, whose file is replaced. The default is a new file in <see cref="Folder"/>.</summary>
        public string Path { get; set; }

        /// <summary>Where a recording with no <see cref="Path"/> goes. The default is "replays".</summary>
        public string Folder { get; set; }

        /// <summary>The version of the game's rules. The default is "1".</summary>
        public string Version { get; set; }

        /// <summary>
        /// Changes when the code does. The default is a hash of the game's assemblies, the runtime and the processor.
        /// </summary>
        public string Build { get; set; }

        /// <summary>The length of a step, in seconds. The default, also for 0, is 1/60.</summary>
        public double FixedDeltaTime { get; set; }

        /// <summary>Holds steps back until they are confirmed.</summary>
        public bool Rollback { get; set; }

        /// <summary>How long the flight recorder keeps a state. The default, also for 0, is 10. Less is off.</summary>
        public double KeepSeconds { get; set; }

        /// <summary>The most memory for the flight recorder. The default, also for 0, is 64 MiB.</summary>
        public long KeepBytes { get; set; }

        /// <summary>The game's own saving, which makes seeks faster. It may lose state.</summary>
        public Func<byte[]> Save { get; set; }

        /// <summary>Loads what <see cref="Save"/> gave.</summary>
        public Action<byte[]> Load { get; set; }

        /// <summary>Says that the match begins from a saved game, which then goes into the recording.</summary>
        public bool Attach { get; set; }

        /// <summary>Pictures the state for the editor.</summary>
        public Func<IEnumerable<Shape>> Draw { get; set; }

        /// <summary>Hears, once, why the recording stopped. The default prints that to stderr.</summary>
        public Action<string> OnError { get; set; }

        /// <summary>
        /// Ends the process when replayd is done. The default is Environment.Exit; give an engine's own way instead.
        /// If it returns, the session is closed, and the game runs on until it ends or replayd kills it.
        /// </summary>
        public Action Quit { get; set; }

        internal SessionOptions WithDefaults(Action<Fields> describe)
        {
            var copy = (SessionOptions)MemberwiseClone();
            copy.Folder = Folder ?? "replays";
            if (string.IsNullOrEmpty(Version)) copy.Version = "1";
            if (string.IsNullOrEmpty(Build) && describe != null) copy.Build = BuildId.Of(describe);
            if (FixedDeltaTime == 0) copy.FixedDeltaTime = 1.0 / 60;
            if (KeepSeconds == 0) copy.KeepSeconds = 10;
            if (KeepBytes == 0) copy.KeepBytes = 64 << 20;
            copy.OnError = OnError ?? (why => Console.Error.WriteLine("replayd: the recording has stopped: " + why));
            copy.Quit = Quit ?? (() => Environment.Exit(0));
            return copy;
        }

        internal void Validate()
        {
            if (!(FixedDeltaTime > 0) || double.IsInfinity(FixedDeltaTime))
            {
                throw new SessionException($"the option FixedDeltaTime must be above 0, not {FixedDeltaTime}");
            }
            if ((Save == null) != (Load == null))
            {
                throw new SessionException($"the options Save and Load must both be set, or neither");
            }
            if (Attach && Save == null) throw new SessionException($"the option Attach needs Save and Load");
        }

        internal ArraySegment<byte> Snapshot() => new ArraySegment<byte>(Save() ?? Array.Empty<byte>());
    }
}
