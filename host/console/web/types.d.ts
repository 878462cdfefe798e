// What the API sends, as far as the console reads it. /api/openapi.json is the whole of it.

export type Me = { name: string; owner: boolean; roles: string[]; folder: string };
export type Usage = { input: number; cached: number; output: number; cost_usd?: number | null };
export type Choice = { model?: string; effort?: string | null; mode?: string; review?: string; profile?: string };
export type Verb = { name: string; hint: string; about: string };
export type Model = { name: string; used_as: string[] };
export type Message = { text: string; files: { name: string; text: string }[]; images: { name: string; data: string }[] };

export type Session = {
  id: string;
  name: string;
  about: string;
  user?: string | null;
  used: string;
  turns: number;
  usage: Usage;
  state: "idle" | "running" | "waiting";
  terms?: Choice | null;
  verbs: Verb[];
};

export type FileChange = { path: string; change?: string; diff?: string | null };

/** Its kind is its one key, or the whole of one that has no fields. */
export type Need = string | Record<string, any>;

export type Approval = {
  id: string;
  session?: string | null;
  task?: string | null;
  call: string;
  text: string;
  need?: Need | null;
  can_last: boolean;
  command?: string | null;
  owner_only: boolean;
  files: FileChange[];
};

export type Task = {
  id: string;
  name: string;
  user?: string | null;
  roles: string[];
  state: string;
  priority: string;
  updated: string;
  uncommitted: boolean;
  cause?: string | null;
  cost_usd?: number | null;
  files: { path: string }[];
  diff_bytes: number;
};

export type Letter = {
  name: string;
  time: string;
  read: boolean;
  source: string;
  title: string;
  text: string;
  failed: boolean;
  task?: string | null;
};

export type Lists = { sessions: Session[]; approvals: Approval[]; tasks: Task[]; inbox: Letter[] };

export type Event = { seq: number; time: string; turn: number } & (
  | { type: "turn_started"; prompt: string; user?: string | null; attachments?: { name: string; kind: string }[] }
  | { type: "prompt_queued" | "steered" | "text" | "reasoning" | "notice"; text: string }
  | { type: "calling" | "summarising" }
  | { type: "summarised"; usage: Usage }
  | { type: "waiting"; seconds: number }
  | { type: "retry"; attempt: number; cause: string }
  | { type: "failover"; from: string; to: string; cause: string }
  | { type: "reply"; text: string; reasoning?: string | null; usage?: Usage }
  | { type: "tool_started"; id: string; tool: string; arguments: unknown }
  | { type: "tool_output"; id: string; text: string }
  | { type: "file_changed"; id: string; path: string; diff?: string | null }
  | { type: "tool_finished"; id: string; tool: string; outcome: string; text: string }
  | { type: "asked"; text: string }
  | { type: "approval_needed"; approval: Approval }
  | { type: "approval_settled"; approval: string; answer: string; user?: string | null }
  | { type: "reviewed"; written: string[]; waiting: number }
  | { type: "checked"; command: string; failure?: string | null; detail?: string | null; tests_changed?: string[]; tests_removed?: string[] }
  | { type: "compacted"; before: number; after: number }
  | { type: "rewound"; to?: number | null }
  | { type: "mode_changed"; mode: string }
  | { type: "profile_changed"; profile: string }
  | { type: "turn_finished"; outcome: string; cause?: string | null; usage?: Usage | null }
  | { type: "prompt_ended"; outcome: string; cause?: string | null; began: boolean; queued: number | null; waiting: number }
);

// The console's own.

/** Text, a variable, or a choice by a variable with the place of its default. */
export type Pattern = (string | [name: string, variants?: [key: string, pattern: Pattern][], usual?: number])[];
export type Catalogue = { names: Record<string, string>; messages: Record<string, Pattern>; sentences: [id: string, english: Pattern][] };

export type Child = Node | string | false | null | undefined | Child[];

/** Draws a page into `view`. `signal` ends when the user leaves, and `name` is the address's second part. */
export type Page = (view: HTMLElement, signal: AbortSignal, name: string) => any;

export type Call = {
  kind: "call";
  tool: string;
  arguments: unknown;
  output: string;
  files: FileChange[];
  started: string;
  ended?: string;
  outcome?: string;
};

/** One row of a conversation. `version` grows with each change, and `open` is set once the user folds or unfolds it. */
export type Item = { version: number; height?: number; open?: boolean } & (
  | { kind: "prompt"; text: string; attachments: string[]; user?: string | null; steered?: boolean }
  | { kind: "reply"; text: string; reasoning: string; whole: boolean }
  | Call
  | { kind: "note"; text: string; tone?: string; detail?: string | null }
  | { kind: "ending"; seq: number; outcome: string; cause?: string | null; usage?: Usage | null; ms?: number }
);

export type Row = { element: HTMLElement; update?: () => void };
