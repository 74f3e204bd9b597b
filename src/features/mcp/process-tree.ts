import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import spawn from 'cross-spawn'

/**
 * Waits for the end of its input, which comes when we close it and also when we are killed. Then it ends the process
 * group $1, and the groups that its descendants have started: by closing their input, then SIGTERM, then SIGKILL.
 * It holds that input open as descriptor 3, so that the tree is still whole when it is looked at.
 */
const WARDEN = `trap '' HUP INT TERM
read _
groups="$1 $(ps -A -o pid= -o ppid= -o pgid= | awk -v root="$1" '{ up[$1] = $2; of[$1] = $3 } END {
  for (p in up) if (of[p] != root) for (a = up[p]; a > 1 && a in up; a = up[a]) if (of[a] == root) { print of[p]; break }
}')"
exec 3>&-
tell() { heard=1; for group in $groups; do kill -s "$1" -- "-$group" && heard=0; done; return $heard; }
for signal in 0 0 0 0 0 TERM 0 0 0 0 0 0 0 0 0 KILL; do tell $signal || exit; sleep 0.1; done`

const IS_WINDOWS = process.platform === 'win32'

export interface ProcessTree {
  child: ChildProcessWithoutNullStreams
  /** Resolves once the process and all that it started have ended. */
  end(): Promise<void>
}

const endOf = (child: ChildProcess) => once(child, 'exit').then(Boolean, Boolean)

/** Starts a program whose whole tree of processes ends with ours. Signalling only `npx` would leave the server alive. */
export async function startTree(
  command: string,
  args: string[],
  options: { env: Record<string, string>; cwd: string | undefined },
): Promise<ProcessTree> {
  const child = spawn(command, args, { ...options, detached: !IS_WINDOWS, windowsHide: true }) as ProcessTree['child']
  if (!child.pid) throw (await once(child, 'error'))[0]
  const pid = String(child.pid)
  if (IS_WINDOWS) {
    const kill = () => spawn('taskkill', ['/pid', pid, '/t', '/f'], { stdio: 'ignore', windowsHide: true })
    return { child, end: async () => void (child.exitCode === null && (await endOf(kill()))) }
  }

  const warden = spawn('/bin/sh', ['-c', WARDEN, 'chimein-mcp-warden', pid], {
    stdio: ['pipe', 'ignore', 'ignore', child.stdin],
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    detached: true,
  })
  const isOver = endOf(warden)
  return {
    child,
    async end() {
      child.stdin.destroy()
      warden.stdin?.destroy()
      await isOver
      // In case there is no shell, or someone has ended the warden.
      child.kill('SIGKILL')
    },
  }
}
