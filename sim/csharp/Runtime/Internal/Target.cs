namespace Replayd.Internal
{
    using System;

    /// <summary>
    /// A session as replayd sees it. It takes requests only inside Open, Begin and Step, on the game's own thread.
    /// A "reset" or a "run" hands control back to the game, and a later Begin or Step answers it.
    /// </summary>
    internal sealed class Target : IDisposable
    {
        private readonly string name;
        private readonly SessionOptions options;
        private readonly Match match;
        private readonly Connection connection = new Connection();
        private readonly JsonWriter result = new JsonWriter();

        public Target(string name, SessionOptions options, Match match)
        {
            this.name = name;
            this.options = options;
            this.match = match;
        }

        /// <summary>Null before "reset".</summary>
        public Setup Setup { get; private set; }

        /// <summary>Null before the first "run".</summary>
        public Run Run { get; private set; }

        /// <summary>Answers requests until one needs the game to go on. Returns false once replayd is done.</summary>
        public bool Serve()
        {
            while (connection.Receive())
            {
                try
                {
                    result.Clear();
                    using (Points.Pause())
                    {
                        if (NeedsGame()) return true;
                    }
                    connection.Answer(result);
                }
                catch (Exception error) when (!match.IsBroken)
                {
                    connection.Refuse(error);
                }
            }
            return false;
        }

        /// <summary>Takes the step that has just been described. Returns false once replayd is done.</summary>
        public bool Arrive()
        {
            Points.EndStep();
            Run?.EndStep(match.Fields);
            if (Run == null || Run.EndsAt(match.Step))
            {
                result.Clear();
                if (Run == null) result.Raw("null");
                else Run.WriteResult(result);
                connection.Answer(result);
                if (!Serve()) return false;
            }
            Run.BeginStep(match.Step);
            return true;
        }

        /// <summary>Refuses the request that is under way, and all that follow.</summary>
        public void Fail(Exception error)
        {
            do connection.Refuse(error);
            while (connection.Receive());
        }

        public void Dispose() => connection.Dispose();

        // Either writes the request's result, or returns true.
        private bool NeedsGame()
        {
            switch (connection.Method)
            {
                case "initialize":
                    Initialize();
                    return false;
                case "reset":
                    if (Setup != null)
                    {
                        throw new SessionException(
                            $"this target can be reset only once: start it again for another run");
                    }
                    Setup = new Setup(connection.Params);
                    return true;
                case "run":
                    return StartRun();
                case "checksum":
                    Checksum();
                    return false;
                case "state":
                    State();
                    return false;
                case "snapshot":
                    Require(options.Save != null);
                    result.Raw("{\"snapshot\":").Base64(options.Snapshot()).Raw('}');
                    return false;
                case "restore":
                    Restore();
                    return false;
                case "draw":
                    Require(options.Draw != null);
                    ShapeWriter.Write(result.Raw("{\"shapes\":"), options.Draw()).Raw('}');
                    return false;
                case "startTrace":
                    Points.StartTrace(connection.Params);
                    result.Raw("null");
                    return false;
                case "readTrace":
                    Points.ReadTrace(result);
                    return false;
                case "traceSites":
                    Points.WriteSites(result);
                    return false;
                default:
                    throw new SessionException(
                        $"there is no method \"{connection.Method}\"", SessionException.NoSuchMethod);
            }
        }

        private void Require(bool supported)
        {
            string method = connection.Method;
            if (!supported)
            {
                throw new SessionException($"this target does not support \"{method}\"", SessionException.NoSuchMethod);
            }
            if (Setup == null)
            {
                throw new SessionException($"there is no world yet: \"reset\" must succeed before \"{method}\"");
            }
        }

        private void Initialize()
        {
            result.Raw("{\"protocol\":1");
            Header.WriteTarget(result, name, options);
            result.Raw(",\"capabilities\":{\"inputs\":true,\"state\":true,\"parts\":true,\"singleRun\":true");
            result.Key("snapshots").Bool(options.Save != null);
            result.Key("draw").Bool(options.Draw != null);
            result.Key("trace").Bool(true);
            result.Raw("}}");
        }

        private bool StartRun()
        {
            Require(true);
            Run = new Run(connection.Params, match.Step);
            if (!Run.EndsAt(match.Step)) return true;
            Run.WriteResult(result);
            return false;
        }

        // The state is described anew, so that replayd sees it if saving or drawing has changed it.
        private void Checksum()
        {
            Require(true);
            match.Look();
            result.Raw("{\"checksum\":").Checksum(match.Fields.Checksum);
            match.Fields.WriteParts(result.Key("parts"));
            result.Raw('}');
        }

        private void State()
        {
            Require(true);
            match.Look();
            var state = new Tape();
            state.CopyFrom(match.Fields.Parts);
            new StateWriter().Write(result.Raw("{\"state\":"), state, match.Fields.Table);
            result.Raw('}');
        }

        private void Restore()
        {
            Require(options.Load != null);
            byte[] saved = connection.Params["snapshot"].ToBytes();
            if (!connection.Params["step"].TryInt(out long step) || step < 0 || step > int.MaxValue || saved == null)
            {
                throw new SessionException(
                    $"\"restore\" needs a step of 0 or more, and a snapshot in Base64", SessionException.BadParams);
            }
            options.Load(saved);
            match.Step = (int)step;
            match.Look();
            result.Raw("null");
        }
    }
}
