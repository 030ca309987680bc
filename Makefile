VERSION := 1.0.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# src/arch/NAME.c defines arch_NAME, and that is all it takes to add an architecture.
ARCHITECTURES := $(filter-out arch %_decode,$(basename $(notdir $(wildcard src/arch/*.c))))
ALL_CPPFLAGS = -Isrc -D_GNU_SOURCE -DDBGIDX_VERSION='"$(VERSION)"' \
	-DARCHITECTURES='$(patsubst %,ARCH(%),$(ARCHITECTURES))' $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread -ffunction-sections -fdata-sections $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,--gc-sections $(LDFLAGS)

# Loading shared libraries would take longer than a query does, so these are linked in.
LIBRARIES := -larchive -ldw -lelf -lsqlite3 -ljansson -lzstd -llzma -lbz2 -llz4 -lz -lnettle
LINKED_IN := -Wl,-Bstatic $(LIBRARIES) -Wl,-Bdynamic -lm

CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/cli/*.c))
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/%,$(wildcard src/*/*.c src/*/*/*.c)))
CORE := $(BUILD)/libdbgidx.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

.PHONY: all static unit-tests clean
.DELETE_ON_ERROR:

all: $(BUILD)/dbgidx
static: $(BUILD)/dbgidx-static
unit-tests: $(UNIT_TESTS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/src/arch/arch.o: src/arch

$(CORE): $(CORE_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/dbgidx: $(CLI_OBJECTS) $(CORE)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LINKED_IN)

$(BUILD)/dbgidx-static: $(CLI_OBJECTS) $(CORE)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -static -o $@ $^ $(LIBRARIES) -lm

$(UNIT_TESTS): %: %.o $(CORE)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LINKED_IN) -lcmocka

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(CLI_OBJECTS) $(CORE_OBJECTS) $(UNIT_TESTS:=.o))
