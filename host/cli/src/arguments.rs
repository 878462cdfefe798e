//! The command line.

use std::path::PathBuf;

use palisade_packages::Permission;
use palisade_policy::{Level, Profile};

/// A coding agent whose tools are sandboxed. With no command, opens the REPL in this folder.
#[derive(clap::Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done, 1 failed, 2 usage or config, 3 refused by policy, \
    4 stopped by a limit, 130 interrupted."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub(crate) options: Options,
}

#[derive(clap::Subcommand)]
pub(crate) enum Subcommand {
    /// Do one task, and exit
    Run(Task),
    /// Queue tasks, each to be done in a worktree of its own, and review their diffs
    #[command(subcommand)]
    Task(crate::task::Action),
    /// Take tasks from a team's queue on NATS JetStream
    Worker(crate::task::Worker),
    /// Switch on, list or run the jobs that go by a schedule
    #[command(subcommand)]
    Automation(crate::automation::Action),
    /// Show what automations and tasks have reported
    Inbox(crate::automation::Inbox),
    /// Serve the web console and the REST API
    Serve(crate::serve::Arguments),
    /// Be an editor's agent, over the Agent Client Protocol
    Acp,
    /// Be an editor's language server, for inline completion and code actions
    Lsp(crate::lsp::Arguments),
    #[command(hide = true)]
    Drive,
    #[command(hide = true)]
    Desktop,
    /// List, name, copy, export or delete this folder's sessions
    #[command(subcommand)]
    Session(crate::session::Verb),
    /// Take back the last turn's changes in this folder
    Undo(crate::undo::Arguments),
    /// List the models that can be used here, with their windows, prices and health
    Models(crate::models::Arguments),
    /// Show the files, code, tests and past fixes that bear on a question, with no model
    Context(crate::context::Arguments),
    /// Show this project's modules, entry points, endpoints and data models, or draw them
    Map(crate::survey::map::Arguments),
    /// Report on a branch's changes with no model: risk, test gaps, architecture, plan and checks
    Report(crate::survey::report::Arguments),
    /// Print what a recording says, with a Whisper model on this machine
    Transcribe(crate::voice::Arguments),
    /// Show or change settings
    #[command(subcommand)]
    Config(crate::configure::Action),
    /// List, search or change the notes that last across sessions
    #[command(subcommand)]
    Memory(crate::memory::Action),
    /// Connect a service, such as GitHub or PostgreSQL, or list those that there are
    Connect(crate::connect::Arguments),
    /// Start a branch for a Jira, GitLab, GitHub or Linear ticket, and print the ticket
    Ticket(crate::ticket::Arguments),
    /// Delete the caches, or all of Palisade's data
    Clear(crate::session::Clearing),
    /// List the tools, or call one without a model
    #[command(subcommand)]
    Tool(ToolAction),
    /// Bring the index of this folder's code up to date, and say what it holds
    Index(crate::code::command::Arguments),
    /// Say what is enforced on this machine, and check the set-up
    Doctor {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        /// Close Palisade's files to other users
        #[arg(long)]
        fix: bool,
    },
    /// Check an admin policy, or ask what the rules say
    #[command(subcommand)]
    Policy(PolicyAction),
    /// Read or verify the audit log
    #[command(subcommand)]
    Audit(AuditAction),
    /// Install plugins, and choose what they may do
    #[command(subcommand)]
    Plugin(PluginAction),
    /// Install skills, and choose what their commands may do
    #[command(subcommand)]
    Skill(SkillAction),
    /// Add MCP servers and choose what they may do, or be one for another agent
    #[command(subcommand)]
    Mcp(crate::mcp::Action),
    /// Store, list or remove keys and secrets
    #[command(subcommand)]
    Secret(SecretAction),
    /// Let this folder's config, as it is now, do more than narrow yours
    Trust {
        /// Take that back
        #[arg(long)]
        revoke: bool,
    },
    /// Print the script that completes commands and flags in a shell
    Completions { shell: crate::manual::Shell },
    /// Print the manual page, to read with `palisade man | man -l -` or to install
    Man,
    #[command(external_subcommand)]
    Other(Vec<String>),
}

#[derive(clap::Args)]
pub(crate) struct Task {
    /// What to do. Piped input is added to it, or is the task if there is none
    pub(crate) task: Vec<String>,
    /// Print one JSON event per line
    #[arg(long)]
    pub(crate) json: bool,
    /// Wait for piped input however long it takes to start
    #[arg(long)]
    pub(crate) stdin: bool,
}

#[derive(clap::Subcommand)]
pub(crate) enum ToolAction {
    /// List the tools
    List {
        /// Print a JSON array, with the schemas
        #[arg(long)]
        json: bool,
    },
    /// Call a tool under the same policy as the model, and print its result
    Call {
        /// The tool
        name: String,
        /// Its arguments as a JSON object, or - to read them from the input
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
    },
}

#[derive(clap::Subcommand)]
pub(crate) enum PolicyAction {
    /// Check a policy file without installing it
    Check { file: PathBuf },
    /// Print the JSON Schema of a policy file
    Schema,
    /// Say which rule decides an action, without doing it
    Explain {
        kind: Explained,
        /// Flags for Palisade go before this
        #[arg(required = true, allow_hyphen_values = true)]
        subject: Vec<String>,
    },
    /// List what you have allowed for good in this folder
    Grants {
        /// First take back those that hold this text
        #[arg(long, value_name = "TEXT")]
        revoke: Option<String>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Explained {
    Tool,
    Command,
    Outside,
    Host,
    PrivateHost,
    Port,
    Socket,
    Secret,
    Read,
    Hook,
    McpServer,
}

#[derive(clap::Subcommand)]
pub(crate) enum PluginAction {
    /// List the installed plugins, with what they are granted
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    #[command(flatten)]
    Shared(PackageAction),
    #[command(flatten)]
    Author(crate::author::Action),
    /// Make a plugin of a built module or component, by running its `describe` with no grants
    Pack {
        file: PathBuf,
        /// [default: NAME.plugin.wasm]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(clap::Subcommand)]
pub(crate) enum SkillAction {
    /// List every skill that is found, and why any is not used
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    #[command(flatten)]
    Shared(PackageAction),
    /// Give a skill's settings their values, in this environment
    Set {
        name: String,
        /// With nothing after the =, it has its default again
        #[arg(required = true, value_name = "VARIABLE=VALUE")]
        settings: Vec<String>,
    },
    /// Say what a skill lacks here, and offer to install the programs that it needs
    Setup { name: String },
    /// Make one file of a skill's folder, to sign or to publish
    Pack {
        folder: PathBuf,
        /// [default: NAME.tar]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(clap::Subcommand)]
pub(crate) enum PackageAction {
    /// Show what it asks for, and install it if you agree. None of its code runs
    Install {
        /// A file, a folder, an https address, a git address with #TAG:FOLDER if need be,
        /// oci://REGISTRY/NAME:TAG, or a name in an index
        source: String,
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        narrowing: Narrowing,
        /// Agree without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// Fetch one again, or all. If it asks for more, or its tools have changed, you are asked
    Update {
        name: Option<String>,
        /// Agree without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// Look in the indexes that your config or the admin policy lists
    Search {
        words: Vec<String>,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Show what it offers, and what it asks for
    Inspect {
        #[arg(value_name = "NAME|SOURCE")]
        subject: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Uninstall one
    Remove { name: String },
    /// Load a disabled one again
    Enable { name: String },
    /// Keep one, and do not load it
    Disable { name: String },
    /// Give one more of what it asks for
    Grant {
        name: String,
        /// Such as write, host:example.com or secret:NAME
        #[arg(required_unless_present = "folder")]
        permissions: Vec<Permission>,
        /// The only folder of each project that it gets; . is all of it
        #[arg(long, value_name = "FOLDER")]
        folder: Option<PathBuf>,
    },
    /// Take permissions from one
    Revoke {
        name: String,
        /// Such as write, host:example.com or secret:NAME
        #[arg(required = true)]
        permissions: Vec<Permission>,
    },
    /// Write plugins.lock, which pins the sources, digests and grants of the enabled plugins and skills
    Lock {
        #[arg(value_name = "FOLDER", default_value = ".palisade")]
        to: PathBuf,
    },
    /// The same, with the packages and their signatures beside it, for a machine with no network
    Export {
        #[arg(value_name = "FOLDER")]
        to: PathBuf,
    },
    /// Install exactly what a folder's plugins.lock pins, if you agree
    Import {
        #[arg(value_name = "FOLDER", default_value = ".palisade")]
        from: PathBuf,
        /// Agree without being asked
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// Of a source's many skills, take this one, or those of this plugin in its marketplace
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) only: Vec<String>,
    /// Take all of them
    #[arg(long, conflicts_with = "only")]
    pub(crate) all: bool,
}

#[derive(clap::Args)]
pub(crate) struct Narrowing {
    /// Let it change no file and no service
    #[arg(long)]
    pub(crate) read_only: bool,
    /// Give it only this folder of each project
    #[arg(long, value_name = "FOLDER")]
    pub(crate) folder: Option<PathBuf>,
    /// Give it only these of its hosts, and its secrets' origins
    #[arg(long = "host", value_name = "HOST")]
    pub(crate) hosts: Vec<String>,
    /// Withhold a permission, such as execute or secret:NAME
    #[arg(long, value_name = "PERMISSION")]
    pub(crate) without: Vec<Permission>,
}

#[derive(clap::Subcommand)]
pub(crate) enum SecretAction {
    /// Store a value that you type or pipe in: in the keychain, or else in a private file
    Set {
        /// A secret's name, or the address of a model's server
        name: String,
        /// Use the file even if there is a keychain
        #[arg(long)]
        file: bool,
    },
    /// List the names, and never the values
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Remove a stored value
    Remove { name: String },
}

#[derive(clap::Subcommand)]
pub(crate) enum AuditAction {
    /// Print every decision, the oldest first
    Show {
        /// Print each record as it is stored
        #[arg(long)]
        json: bool,
    },
    /// Check that no record has been changed, removed or moved
    Verify,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Options {
    /// Go on with this folder's last session
    #[arg(long = "continue", short = 'c', global = true)]
    pub(crate) resume: bool,
    /// Go on with this one: a name, or the start or the end of an id
    #[arg(long = "resume", short = 'r', global = true, value_name = "SESSION", conflicts_with = "resume")]
    pub(crate) resumed: Option<String>,
    /// When it ends, write the session to a new file that `palisade session replay` plays back
    #[arg(long, global = true, value_name = "FILE", value_parser = crate::session::new_file)]
    pub(crate) record: Option<PathBuf>,
    /// Such as anthropic, openai, gemini, ollama or openai-compatible; `palisade models` lists them
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) provider: Option<String>,
    /// The model, as its provider names it
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) model: Option<String>,
    /// The server, such as http://localhost:8080/v1
    #[arg(long, global = true, value_name = "URL")]
    pub(crate) base_url: Option<String>,
    #[command(flatten)]
    pub(crate) models: crate::models::Flags,
    #[command(flatten)]
    pub(crate) review: crate::review::Flags,
    #[command(flatten)]
    pub(crate) course: crate::workflow::course::Flags,
    /// restricted (read-only), standard (asks for each new host) or trusted (asks nothing)
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) profile: Option<Profile>,
    /// full or basic [default: the best that works]
    #[arg(long, global = true, value_name = "LEVEL")]
    pub(crate) sandbox: Option<Level>,
    /// Connect to nothing but the model and the admin policy's intranet
    #[arg(long, global = true)]
    pub(crate) offline: bool,
    /// Whose secrets and settings to use, such as qa or prod [default: local]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) environment: Option<String>,
    /// Pause after this many tool calls without the user, with no cap on any one tool [default: 400]
    #[arg(long, global = true, value_name = "N")]
    pub(crate) max_tool_calls: Option<u64>,
    /// Load a plugin, and grant it what it asks for. The REPL reloads it when it changes
    #[arg(long = "plugin", global = true, value_name = "FILE")]
    pub(crate) plugins: Vec<PathBuf>,
    /// The folder of a Whisper model, for /voice, `transcribe` and the console's microphone
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) speech_model: Option<PathBuf>,
    /// Log in detail, and to stderr as well as the log file
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,
    /// What a front end in another process has started this session with.
    #[arg(skip)]
    pub(crate) launch: Option<palisade_drive::Launch>,
}
