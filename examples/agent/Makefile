# One static agent for every kernel in dbgidx's cache. It needs clang and libbpf-dev.
DBGIDX ?= dbgidx
KERNELS ?= --all-kernels
CLANG ?= clang
CFLAGS ?= -O2 -Wall -Wextra
# Where dbgidx/host.h is, if dbgidx is not installed.
CPPFLAGS += -I../../include

agent: agent.c agent.bpf.o probes.h event.h
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -static -o $@ $< -lbpf -lelf -lz $(LDLIBS)

# The same object serves every little-endian architecture: the registers are in the tables.
agent.bpf.o: agent.bpf.c probes.h event.h
	$(CLANG) $(CPPFLAGS) -idirafter /usr/include/$(shell cc -print-multiarch) -target bpf -O2 -g \
		-Wall -c -o $@ $<

probes.h: probes.txt
	$(DBGIDX) probe $(KERNELS) -f $< --format c >$@

.PHONY: clean
clean:
	rm -f agent agent.bpf.o probes.h

.DELETE_ON_ERROR:
