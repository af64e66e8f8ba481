/** The parts of a Debug Adapter Protocol message that the extension reads or writes. */
export interface DapMessage {
  type: "request" | "response" | "event";
  seq?: number;
  request_seq?: number;
  command?: string;
  event?: string;
  success?: boolean;
  message?: string;
  arguments?: {
    source?: { path?: string };
    /** The launch configuration of a restart. */
    arguments?: LaunchConfiguration;
  };
  body?: {
    step?: number;
    reason?: string;
    category?: string;
    output?: string;
    breakpoint?: DapBreakpoint;
    breakpoints?: DapBreakpoint[];
    supportsConfigurationDoneRequest?: boolean;
  };
}

export interface LaunchConfiguration {
  recording?: string;
  source?: string;
}

export interface DapBreakpoint {
  id?: number;
  verified: boolean;
}

export const debugType = "replayd";
