#!/usr/bin/env python3
"""Type each line into a real interactive shell, press Tab, and print what the line became.

    press_tab.py bash|zsh COMPLETION_FILE LINE...
"""

import os
import pty
import re
import select
import shlex
import sys

# Each binds Ctrl-T to print the line between marks, and to clear it.
SETUP = {
    "bash": """source {file}; show() {{ echo "<<$READLINE_LINE>>"; READLINE_LINE=; }}
               bind -x '"\\C-t": show'""",
    "zsh": """autoload -U compinit; compinit -D -u; eval "_dbgidx() {{ $(<{file}) }}"
              compdef _dbgidx dbgidx; show() {{ print -r -- "<<$BUFFER>>"; BUFFER=; }}
              zle -N show; bindkey -e; bindkey '^T' show; unsetopt auto_list""",
}
COMMAND = {"bash": ["bash", "--norc", "--noprofile", "-i"], "zsh": ["zsh", "-f", "-i"]}


def read_until(terminal, pattern):
    seen = ""
    while not (found := re.search(pattern, seen, re.S)):
        if not select.select([terminal], [], [], 120)[0]:
            sys.exit(f"the shell hangs after {seen!r}")
        seen += os.read(terminal, 4096).decode()
    return found


def main():
    shell, file, *lines = sys.argv[1:]
    child, terminal = pty.fork()
    if not child:
        environment = {**os.environ, "TERM": "vt100", "INPUTRC": os.devnull, "HISTFILE": ""}
        os.execvpe(shell, COMMAND[shell], environment)
    setup = re.sub(r"\n\s*", "; ", SETUP[shell].format(file=shlex.quote(file)))
    os.write(terminal, f"{setup}; PS1=ready$((6 * 7))\n".encode())
    read_until(terminal, "ready42")
    for line in lines:
        os.write(terminal, f"{line}\t\x14".encode())
        print(read_until(terminal, r"<<(dbgidx.*?)>>.*" + "ready42" * (shell == "bash"))[1].strip())
    os.close(terminal)


if __name__ == "__main__":
    main()
