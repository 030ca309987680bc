#!/usr/bin/env python3
"""Print seeded kprobe definitions, valid and broken, for `dbgidx check` and a kernel to judge.

  random_definitions.py alone|together ARCH COUNT SEED

"alone" lines have an event each. "together" lines share a few events, and remove them.
"""

import random
import sys


def words(text):
    return [word.replace("EMPTY", "") for word in text.split()]


REGISTERS = {
    "amd64": ["di", "si", "ax", "sp", "r8", "ip"],
    "arm64": ["x0", "x1", "x29", "sp", "pc"],
}
# Functions with parameters and members that a kernel with BTF can follow, and some that it cannot.
FUNCTIONS = {
    "vfs_read": words(r"""
    file buf count pos file->f_inode->i_ino file->f_path.dentry file->f_path->dentry
    file->f_inode.i_ino file.f_inode count->x file->f_inode->i_sb->s_id
    file->f_inode->i_sb->s_type->name file->nosuch file-f_inode file->
"""),
    "ip_rcv": ["skb", "skb->len", "skb->pkt_type", "skb->dev->name", "skb->sk", "dev->name"],
    "do_filp_open": ["dfd", "pathname->name", "op->open_flag", "$retval->f_inode", "$retval->x"],
    "kfree": ["object", "$retval"],
    "schedule": ["$arg*", "$retval"],
    "seq_printf": ["m", "f", "$arg*", "$arg3"],
    "dm_mod:dm_get_device": ["ti", "path", "$arg*", "$arg5"],
    "dm_table_get_mode": ["t", "t->mode", "t->md->name", "t->md->disk->major", "t->type"],
}
# A cast, and members that may follow it.
CASTS = {
    "file": words("f_mode f_path.dentry->d_name.name f_inode->i_sb->s_id f_path->dentry f_inode x"),
    "task_struct": words("pid comm in_execve real_parent->tgid se.group_node.next->prev EMPTY"),
    "delayed_work,work": words("cpu wq timer.function"),
    "task_struct,se.group_node": words("pid comm mm->pgd"),
    "dm_table": words("mode md->name"),
}
ODD_CASTS = words(r"""
    no_such_struct pid_t bpf_attr file, file,x file,f_inode->i_ino task_struct,in_iowait
    task_struct,sched_reset_on_fork task_struct,.pid task_struct,pid,pid task_struct,se-x
""")
ODD_PLACES = words(r"""
    no_such_function type_show jiffies do_trap vfs_caches_init dm-mod:dev_create
    dm_mod:no_such dm_mod:dev_create dm_mod: vfs_read+ vfs_read-1 vfs_read-0 vfs_read+0x0
    vfs_read++0 vfs_read+1 vfs_read+4 vfs_read+08 vfs_read%ret vfs_read+0%return
    vfs_read+4294967296 /bin/sh:0x10 0x1000 12 +4 %return
""")
TYPES = words(r"""
    u8 u16 u32 u64 s8 s32 s64 x16 x64 char symbol symstr string string ustring b3@0/8
    b1@31/32 b0x4@010/16 %pd %pD
""")
ODD_TYPES = words(r"""
    EMPTY u7 int U8 b0@0/8 b9@0/8 b4@5/8 b4@/8 b4@0/12 b4/8 bool u8:u8 u8[0] u8[65] u8[ u8[2]x
    u8[] [2] %pd[2]
""")
ODD_SOURCES = words(r"""
    EMPTY % %rdi %x31 %DI $ $foo $stack+1 $stackx $stack2049 $arg0 $arg $arg2049 $arg1x $arg+1
    $retvalx @ @+4 @no_such_symbol @jiffies+ @1x +8 +8($stack +($stack) +x($stack) +8()
    +8($stack)x ++8($stack) +-8($stack) --8($stack) \ \x \1x \+-1 \99999999999999999999 \"
    \"a \"a:b" 8 ($stack) _ nosuch $current. $current.pid $current- $current-> $currentx $current->x
    this_cpu_read this_cpu_read( this_cpu_read() this_cpu_ptr($stack this_cpu_ptr($stack)x
    this_cpu_read(@jiffies+8) this_cpu_write($stack) ( (file (file) (file)$stack (file)->f_mode
    (file)($stack) (file)($stack->f_mode (file)($stack).f_mode (file)+8->f_mode (file)+8($stack)
    (file)@jiffies-8->f_mode (file)(file)$stack->f_inode->f_mode (file)$stack-f_mode
""")
ODD_NAMES = ["", "1a", "a-b", "a.b", "common_pid", "__probe_ip", "n" * 32, "n" * 33, "arg1", "arg2"]
ODD_HEADS = [
    "p:",
    "p:/e",
    "p:1a",
    "p:a-b",
    "p:g/1",
    "p:1g/e",
    "p:g/a/b",
    "q:e",
    "P:e",
    "p5:e",
    "r0:e",
    "r4097:e",
    "r1x:e",
    "p:" + "e" * 64,
    "p:" + "e" * 65,
    "p:" + "g" * 64 + "/e",
    "-",
    "-:",
    "-e",
]


def rarely(chance=0.08):
    return random.random() < chance


def cast(text):
    name = random.choice(list(CASTS))
    members = random.choice(CASTS[name])
    operand = random.choice([text, f"({text})"])
    return f"({random.choice(ODD_CASTS) if rarely(0.15) else name}){operand}->{members}"


def nest(text):
    if rarely(0.15):
        return cast(text)
    if rarely(0.15):
        return f"this_cpu_{random.choice(['read', 'ptr'])}({text})"
    return f"{random.choice(['+0', '+8', '-16', '+0x20', '+u0', '-u8'])}({text})"


def near_a_limit(text):
    """Of the nesting, the steps, or the length."""
    if rarely(0.3):
        return "+" + f"0({text})".rjust(random.choice([62, 63, 100, 250, 254, 255]), "0")
    if rarely(0.4):
        for _ in range(random.randint(5, 8)):
            text = random.choice(
                ["this_cpu_read({})", "this_cpu_ptr({})", "(list_head)({})->next->prev"]
            ).format(text)
        return text
    loads = random.choice([5, 6, 7, 8, 9, 11, 12, 13, 14, 15])
    return "+0(" * loads + text + ")" * loads


def source(function, registers):
    if rarely():
        return random.choice(ODD_SOURCES)
    text = random.choice(
        [
            "%" + random.choice(registers),
            "%" + random.choice([*registers[:8], "rax", "x32"]),
            random.choice(FUNCTIONS[function]),
            random.choice(FUNCTIONS[function]),
            random.choice(["$stack", "$stack0", "$stack2048", "$comm", "$COMM", "$retval"]),
            random.choice(["$arg1", "$arg2", "$arg6", "$arg2048", "$arg*"]),
            random.choice(
                ["@jiffies", "@jiffies+8", "@init_task-0x10", "@0x1000", "@dm_global_event_nr"]
            ),
            random.choice(["\\1", "\\-5", "\\0xffffffffffffffff", '\\"text"', '\\""']),
            random.choice(["$current", "$current->pid", "$current->comm", "$current->mm->pgd"]),
        ]
    )
    if rarely(0.15):
        return near_a_limit(text)
    for _ in range(random.choice([0, 0, 0, 1, 1, 2])):
        text = nest(text)
    return text


def argument(index, function, registers):
    text = source(function, registers)
    if rarely():
        text += ":" + random.choice(ODD_TYPES)
    elif rarely(0.6):
        text += (
            ":" + random.choice(TYPES) + (f"[{random.choice([1, 4, 64])}]" if rarely(0.2) else "")
        )
    if rarely(0.3):
        return text
    return f"{random.choice(ODD_NAMES) if rarely() else f'f{index}'}={text}"


def many_arguments():
    count, text = random.choice(
        [
            (128, "$stack"),
            (129, "$stack"),
            (6, "+0($stack):u64[64]"),
            (7, "+0($stack):u64[64]"),
            (9, "+0($stack):u64[64]"),
            (7, "$stack:%pd"),
            (9, "$stack:%pd"),
        ]
    )
    return [f"f{index}={text}" for index in range(count)]


def line_alone(number, registers):
    function = random.choice(list(FUNCTIONS))
    kind = random.choice(["p", "p", "p", "probe", "r", "r", "r16", "r0x1000"])
    name = random.choice(["e{}", "g/e{}", "g-1/e{}", "g.e{}", "g{}/", "e{}".ljust(40, "_")])
    head = random.choice(ODD_HEADS) if rarely(0.05) else f"{kind}:{name.format(number)}"
    place = function + random.choice(["", "", "", "+0", "%return"])
    if rarely(0.12):
        place = random.choice(ODD_PLACES)
    arguments = [argument(i, function, registers) for i in range(random.choice([0, 1, 1, 1, 1, 2]))]
    if rarely(0.02):
        arguments = many_arguments()
    return " ".join([head, place, *arguments]) + (" # a=comment" if rarely(0.03) else "")


def long_words(register):
    """Kernels differ in how much of a place and of an argument a removal compares."""
    place = "absent:" + "f" * 60
    field = "x=+" + f"0(%{register})".rjust(62, "0")
    if rarely(0.4):
        return f"p:long {place} {field}"
    return f"-:long {place[: random.choice([63, 99])]} {field[: random.choice([0, 63, 99])]}"


def line_together(_number, registers):
    name = random.choice(["a", "kprobes/a", "g/a", "g/b", "g/", "g/p_vfs_read_0", "p_vfs_read_0"])
    place = random.choice(["vfs_read", "vfs_read+0", "vfs_write", "dm_mod:dev_create"])
    one, other = registers[:2]
    if rarely(0.1):
        return long_words(one)
    fields = random.choice(
        [
            "",
            "",
            f" x=%{one}",
            f" x=%{other}",
            f" x=%{one}:x64",
            f" y=%{one}",
            f" x=%{one}:u8",
            f" x=%{one}:b2@1/8",
            f" x=%{one}:%pd",
            " $arg1",
            " file=$arg1",
        ]
    )
    if rarely(0.25):
        removal = f"{' ' * rarely()}-:{name}"
        return removal + random.choice(["", "", f" {place}", f" {place}{fields}"])
    if rarely(0.1):
        name = random.choice(
            words(r"""
    sched/sched_switch sched/a g/sched_switch irq/sched_switch ftrace/function
    syscalls/sys_enter_read syscalls/sys_enter_nothing raw_syscalls/sys_enter kmem/kmalloc
    kmem/sched_switch writeback/writeback_start
""")
        )
    return f"{random.choice('pppr')}{'' if rarely(0.15) else ':' + name} {place}{fields}"


def main():
    kind, arch, count, seed = sys.argv[1:]
    random.seed(int(seed))
    make_line = {"alone": line_alone, "together": line_together}[kind]
    for number in range(int(count)):
        print(make_line(number, REGISTERS[arch]))


if __name__ == "__main__":
    main()
