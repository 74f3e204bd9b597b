// Writing a tool
export { z } from 'zod'
// A folder as a plugin
export type { AgentDefinition } from './sdk/agents.ts'
// The parts of a context
export type {
  AskingMessage,
  ChatContext,
  Content,
  FolderContext,
  KeyValueStore,
  Locale,
  Media,
  Member,
  Members,
  Picture,
  Quota,
  Role,
  ToolContext,
} from './sdk/context.ts'
export type { ChimeinEvents, Ended, WorkEvent } from './sdk/events.ts'
export type { Health, ToolBundle, ToolLimit } from './sdk/folder.ts'
export type { History, HistoryCount, HistoryFilter, HistoryGrouping, HistoryMessage } from './sdk/history.ts'
export type { Job, JobOptions, Jobs } from './sdk/jobs.ts'
// Sending more than text
export { h } from './sdk/koishi.ts'
export type { InProcessServer, McpOptions } from './sdk/mcp.ts'
export type * from './sdk/memory.ts'
export type { CreateModel, ModelProfile } from './sdk/models.ts'
export type { Panel, PanelBlock } from './sdk/panel.ts'
export type {
  ButtonPress,
  Check,
  CliCommand,
  PluginContext,
  Proactive,
  Target,
  Trigger,
  Verdict,
} from './sdk/plugin.ts'
export { type Risk, type ToolFields, type ToolRuntime, tool } from './sdk/tool.ts'
