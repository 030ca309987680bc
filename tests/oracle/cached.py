"""Compares the cache, as its SQL views show it, with what other tools read."""

from collections import Counter, defaultdict

from instances import Instance


def tally_of(binary, ours, theirs, explain):
    """`explain` says why an item that only the other tool has is rightly left out, or None."""
    tally = Counter(equal=(ours & theirs).total())
    unexplained = [("only dbgidx", item) for item in (ours - theirs).elements()]
    for item in (theirs - ours).elements():
        if reason := explain(item):
            tally[f"left out: {reason}"] += 1
        else:
            unexplained.append(("not in dbgidx", item))
    for side, item in sorted(unexplained, key=lambda pair: pair[1])[:10]:
        print(f"{binary.path.name}: {side}: {item}")
    return tally + Counter(DIFFERENT=len(unexplained))


def compare_symbols(cache, binary):
    """By address in a kernel: its linker script files some symbols under a section nearby."""

    def placed(name, section, offset, *rest):
        if binary.is_module:
            return name, (section, offset), *rest
        return name, binary.sections[section].address + offset, *rest

    def explain(symbol):
        name, place, _, kind, _ = symbol
        if name.startswith(("__crc_", "__kstrtab_", "__kstrtabns_")):
            return "export metadata for the module loader"
        if kind != "function" and (name.startswith(".L") or "$" in name or "_.L" in name):
            return "the assembler's labels and mapping symbols"
        if not binary.is_module and not binary.holds(place, binary.sections.values()):
            return "a linker script symbol that lies in no section"
        return None

    query = "SELECT name, section, offset, size, type, binding FROM symbols WHERE build_id = ?"
    # Empty objects can share both name and address, and are then one.
    ours = {placed(*row) for row in cache.execute(query, [binary.build_id])}
    theirs = {placed(*symbol) for symbol in binary.symbols()}
    return tally_of(binary, Counter(ours), Counter(theirs), explain)


def cached_instances(cache, binary):
    ranges, functions = defaultdict(list), {}
    query = "SELECT body, instance, name, section, offset, size FROM ranges WHERE build_id = ?"
    for body, instance, name, section, offset, size in cache.execute(query, [binary.build_id]):
        start = binary.sections[section].address + offset
        ranges[body, instance].append((start, start + size))
        if instance == 0:
            functions[body] = name
    for body, name in functions.items():
        yield Instance(name, "", ranges[body, 0][0][0], "", 0, tuple(ranges[body, 0]))
    query = """SELECT body, instance, name, caller, section, offset, call_file, call_line
               FROM inline_instances WHERE build_id = ?"""
    for row in cache.execute(query, [binary.build_id]):
        body, instance, name, caller, section, offset, file, line = row
        entry = binary.sections[section].address + offset
        yield Instance(name, caller, entry, file or "", line, tuple(ranges[body, instance]))


def compare_instances(cache, binary, theirs):
    def explain(instance):
        if not binary.holds(instance.entry, binary.code):
            return "code that the linker discarded"
        return None

    return tally_of(binary, Counter(cached_instances(cache, binary)), Counter(theirs), explain)
