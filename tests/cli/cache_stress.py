"""Seeded abuse of a cache, for cache_safety.bats.

    cache_stress.py kill|crowd|corrupt ROUNDS SCRATCH-FOLDER OLD-TREE NEW-TREE

Each tree has a vmlinux, which defines submit(), and modules.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DBGIDX = os.environ["DBGIDX"]
MODE, ROUNDS, SCRATCH, OLD, NEW = sys.argv[1:]
CACHE = Path(SCRATCH, "stressed.db")
QUERY = ["probe", "--json", "submit request->size", "account size", "device_up device->state"]
RANDOM = random.Random(1)


def attempt(*words, cache=CACHE):
    command = [DBGIDX, *words, "--cache", cache]
    return subprocess.run(command, capture_output=True, timeout=120, check=False)


def run(*words, cache=CACHE):
    result = attempt(*words, cache=cache)
    assert result.returncode == 0, result
    return result.stdout


def make_cache(name, *trees):
    cache = Path(SCRATCH, name)
    for tree in trees:
        run("add", tree, cache=cache)
    return cache


def answers(tree):
    return run(*QUERY, "-k", f"{tree}/vmlinux")


def images():
    return set(run("list").splitlines())


def kill_during(start, words):
    shutil.copy(start, CACHE)
    before, kept = images(), answers(OLD)
    began = time.monotonic()
    run(*words)
    duration = time.monotonic() - began
    after = images()
    killed = journals = 0
    for _ in range(int(ROUNDS)):
        shutil.copy(start, CACHE)
        process = subprocess.Popen([DBGIDX, *words, "--cache", CACHE], stdout=subprocess.DEVNULL)
        time.sleep(RANDOM.uniform(0, duration))
        process.kill()
        killed += process.wait() < 0
        journals += Path(f"{CACHE}-journal").exists()
        run("verify")
        assert before & after <= images() <= before | after
        assert answers(OLD) == kept
        attempt(*words)
        assert images() == after
    print(f"{words[0]} {words[1]}: {killed} killed, {journals} of them in a transaction")


def kill():
    old, both = make_cache("old.db", OLD), make_cache("both.db", OLD, NEW)
    kill_during(old, ["add", NEW])
    kill_during(old, ["add", both])
    kill_during(both, ["rm", f"{NEW}/vmlinux"])
    # Here the kernel that goes has the bases of the one that stays.
    kill_during(make_cache("reversed.db", NEW, OLD), ["rm", f"{NEW}/vmlinux"])


def crowd():
    shutil.copy(make_cache("both.db", OLD, NEW), CACHE)
    expected, kept = images(), answers(OLD)
    for is_new in [True, False] * int(ROUNDS):
        CACHE.unlink()
        if not is_new:
            run("add", OLD)
        reader = ["list"] if is_new else [*QUERY, "-k", f"{OLD}/vmlinux"]
        jobs = [["add", OLD, NEW], reader, ["add", NEW, OLD], reader] * 4
        with ThreadPoolExecutor(len(jobs)) as pool:
            outputs = list(pool.map(lambda words: run(*words), jobs))
        assert is_new or set(outputs[1::2]) == {kept}
        assert images() == expected
        run("verify")


def corrupt():
    sound = make_cache("old.db", OLD).read_bytes()
    CACHE.write_bytes(sound)
    expected = run(*QUERY)
    used = [offset for offset, byte in enumerate(sound) if byte]
    noticed = 0
    for _ in range(int(ROUNDS)):
        data, offset = bytearray(sound), RANDOM.choice(used)
        data[offset] ^= 1 << RANDOM.randrange(8)
        CACHE.write_bytes(data)
        verdict, answer = attempt("verify"), attempt(*QUERY)
        assert verdict.returncode in (0, 2), (offset, verdict)
        assert verdict.returncode or answer.stdout == expected, (offset, answer)
        for result in (answer, attempt("sym", "*"), attempt("list"), attempt("rm", "net")):
            assert result.returncode in (0, 1, 2), (offset, result)
            assert b"Sanitizer" not in result.stderr, (offset, result)
        noticed += verdict.returncode != 0
    print(f"verify noticed {noticed} of {ROUNDS}; the rest changed no answer")


{"kill": kill, "crowd": crowd, "corrupt": corrupt}[MODE]()
