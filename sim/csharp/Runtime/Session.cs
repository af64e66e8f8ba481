namespace Replayd
{
    using System;
    using Replayd.Internal;

    /// <summary>
    /// One match of a game that keeps its own loop. It records when a person plays, and serves as a target when
    /// replayd starts the game. Make all its calls from one thread. None of them throws: after a failed write or a
    /// wrong call, the recording stops and the game plays on.
    /// </summary>
    public sealed partial class Session : IDisposable
    {
        private const string TargetVariable = "REPLAYD_TARGET";

        // Later sessions in a target write nothing, since they could replace the recording that is being played.
        private static bool processIsTarget;

        private readonly SessionOptions options;
        private readonly Match match;
        // At most one of these is set, and neither once the session has stopped.
        private Recorder recorder;
        private Target target;
        private bool begun;
        private bool closed;

        private Session(Action<Fields> describe, SessionOptions options)
        {
            this.options = (options ?? new SessionOptions()).WithDefaults(describe);
            match = new Match(describe ?? (fields => { }));
        }

        /// <summary>Whether replayd runs the game, which then needs no menus, waiting, sound or network.</summary>
        public bool Replaying { get; private set; }

        /// <summary>The step that the game is at.</summary>
        public int CurrentStep => match.Step;

        /// <summary>The checksum that the last <see cref="Step"/> or <see cref="Begin"/> took.</summary>
        public ulong Checksum => match.Fields.Checksum;

        /// <summary>The recording's full path, once <see cref="Begin"/> has created it. Otherwise null.</summary>
        public string Path { get; private set; }

        /// <summary>
        /// Makes a session. Under replayd it returns once a run is wanted, and from then on Console.Out goes to stderr.
        /// </summary>
        /// <param name="name">Ties recordings to this game.</param>
        /// <param name="describe">Names everything that later steps depend on. It must change nothing.</param>
        /// <param name="options">Null has the defaults.</param>
        public static Session Open(string name, Action<Fields> describe, SessionOptions options = null)
        {
            var session = new Session(describe, options);
            try
            {
                session.Start(name ?? "");
                if (name == null || describe == null) throw new SessionException($"Open needs a name and describe");
                session.options.Validate();
            }
            catch (Exception error)
            {
                session.Stop(error);
            }
            return session;
        }

        /// <summary>Says that the world is ready, and is at step 0.</summary>
        public void Begin()
        {
            if (closed) return;
            try
            {
                if (begun) throw new SessionException($"Begin was called twice; open a new session for each match");
                begun = true;
                match.Look();
                Path = recorder?.Begin();
                if (target != null && !target.Arrive()) Quit();
            }
            catch (Exception error)
            {
                Stop(error);
            }
        }

        /// <summary>
        /// Says that a step has ended. Under replayd it returns once another step is wanted, and ends the process
        /// when none is.
        /// </summary>
        public void Step()
        {
            if (!MayCall(nameof(Step))) return;
            try
            {
                match.Step++;
                match.Look();
                recorder?.EndStep(match.Step);
                if (target != null && !target.Arrive()) Quit();
            }
            catch (Exception error)
            {
                Stop(error);
            }
        }

        /// <summary>Says that the game is back at an earlier step, and will run the later ones again.</summary>
        public void Rewind(int step)
        {
            if (!MayCall(nameof(Rewind))) return;
            try
            {
                CheckRewind(step);
                recorder?.Rewind(step);
            }
            catch (SessionException error)
            {
                Stop(error);
            }
            match.Step = step;
        }

        /// <summary>Says that every player's inputs before a step have arrived.</summary>
        public void Confirm(int step) => recorder?.Confirm(step);

        /// <summary>Labels the last step that has been written.</summary>
        public void Mark(string text)
        {
            try
            {
                if (MayCall(nameof(Mark))) recorder?.Mark(text);
            }
            catch (Exception error)
            {
                Stop(error);
            }
        }

        /// <summary>
        /// Adds the states of the last seconds to the recording. Call it on every peer. Only the first call counts.
        /// </summary>
        public void Desync()
        {
            try
            {
                if (MayCall(nameof(Desync))) recorder?.Desync();
            }
            catch (Exception error)
            {
                Stop(error);
            }
        }

        /// <summary>Ends the recording at the last confirmed step. Under replayd it fails the run.</summary>
        public void Close()
        {
            try
            {
                if (target != null)
                {
                    const string remedy = "check what ends its loop";
                    throw new SessionException(
                        $"the game ended at step {match.Step}, but the replay has more steps; {remedy}");
                }
                if (begun) recorder?.End();
            }
            catch (Exception error)
            {
                Stop(error);
            }
            recorder?.Dispose();
            recorder = null;
            closed = true;
        }

        /// <summary>The same as <see cref="Close"/>.</summary>
        public void Dispose() => Close();

        private void Start(string name)
        {
            if (processIsTarget)
            {
                closed = true;
                return;
            }
            if (Environment.GetEnvironmentVariable(TargetVariable) != "1")
            {
                recorder = new Recorder(name, options, match.Fields);
                return;
            }
            Environment.SetEnvironmentVariable(TargetVariable, null);
            processIsTarget = true;
            Replaying = true;
            target = new Target(name, options, match);
            Console.SetOut(Console.Error);
            Points.StartFirstTrace();
            if (!target.Serve()) Quit();
        }

        private void CheckRewind(int step)
        {
            if (Replaying)
            {
                throw new SessionException(
                    $"Rewind was called in a replay; while Replaying, run the game with no network");
            }
            if (!options.Rollback) throw new SessionException($"Rewind needs the Rollback option");
            if (step > match.Step)
            {
                throw new SessionException($"cannot rewind from step {match.Step} to step {step}, which is later");
            }
        }

        // Reports whether the session is between Begin and Close.
        private bool MayCall(string call)
        {
            if (!begun && !closed)
            {
                Stop(new SessionException($"{call} was called before Begin; call Begin once the world is ready"));
            }
            return begun && !closed;
        }

        // Stops the recording at the first error. Under replayd, it fails every request from now on.
        private void Stop(Exception error)
        {
            try
            {
                if (target != null)
                {
                    target.Fail(error);
                    Quit();
                }
                else if (recorder != null)
                {
                    recorder.Dispose();
                    recorder = null;
                    options.OnError(SessionException.Explain(error));
                }
            }
            catch (Exception another)
            {
                Console.Error.WriteLine("replayd: " + error.Message + ", and then " + another);
            }
        }

        private void Quit()
        {
            target.Dispose();
            target = null;
            closed = true;
            options.Quit();
        }
    }
}
