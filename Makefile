# make          builds build/facewarp and build/libfacewarp.so.1, with the studio if its npm packages are installed
# make install  installs them under PREFIX (/usr/local), staged in DESTDIR; make uninstall removes them
# make dist     makes a source archive of the last commit, in build
# make deb      installs missing packages, builds and makes a Debian package with a systemd unit, in build
# make run      installs missing packages, builds and serves; ARGS="--port 9000" passes options
# make test     installs missing packages, builds and runs all tests
# make test-studio  installs missing packages, builds and tests the studio in Chromium
# make fuzz     fuzzes the parsers with libFuzzer; TARGET=obj picks one target, SECONDS=300 is the time for each
# make bench    installs missing packages, builds and measures; ARGS="--help" lists options
# make test-threads  runs the tests of concurrent work under ThreadSanitizer
# make coverage runs all tests but the studio's, and fails if they reach under 90% of the lines of C in src
# make docs     brings the fields in api/openapi.yaml and docs/facewarp.1 up to date with their tables
# make lint     checks layout and style; make format mends the layout
#
# CONFIG=asan builds in build/asan with AddressSanitizer and UBSan, CONFIG=tsan with ThreadSanitizer and
# CONFIG=coverage for gcov. WERROR=1 makes warnings errors.

CONFIG ?= release
BUILD ?= $(if $(filter release,$(CONFIG)),build,build/$(CONFIG))
# Debian's Python packages belong to Debian's Python, which need not be the first on the PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man

VERSION = $(shell sed -n 's/.*define FW_VERSION "\(.*\)"/\1/p' include/facewarp/version.h)
SONAME = libfacewarp.so.1
HEADERS = $(wildcard include/facewarp/*.h)

FLAGS_release = -O2 -g -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
FLAGS_asan = -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FLAGS_tsan = -O1 -g1 -fsanitize=thread
FLAGS_coverage = -O1 -g --coverage -fprofile-update=atomic
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
LANGUAGE = -std=c11 -D_GNU_SOURCE -Iinclude -Isrc
COMPILE = $(CC) $(LANGUAGE) $(FLAGS_$(CONFIG)) -pthread -fPIC -fvisibility=hidden -fno-math-errno -MMD -MP \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(FLAGS_$(CONFIG)) -pthread -Wl,-z,relro,-z,now $(LDFLAGS)

# GSL takes the first BLAS that is linked, and its own is twenty times slower than OpenBLAS.
BLAS = -lgsl -Wl,--push-state,--no-as-needed -lopenblas -Wl,--pop-state
LIBRARIES = $(BLAS) -lcholmod -lcjson -lexpat -lzip -lnettle -lunistring -lmeshoptimizer -ldraco -lstdc++ -lz -lm
SERVER_LIBRARIES = -lmicrohttpd -lgnutls -lzstd

X86_SOURCES = src/numeric/kernel_avx2.c src/numeric/kernel_avx512.c
SOURCES = $(filter-out $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),,$(X86_SOURCES)), \
	$(wildcard src/*/*.c src/*/*/*.c))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(patsubst %.cc,$(BUILD)/%.o,$(wildcard src/*/*/*.cc)) $(GENERATED)/files.o
PROGRAM_OBJECTS = $(filter $(addprefix $(BUILD)/src/,cli/% http/% service/% runtime/%) %/draco_heap.o %/files.o,$(OBJECTS))
LIBRARY_OBJECTS = $(filter-out $(PROGRAM_OBJECTS),$(OBJECTS)) $(addprefix $(BUILD)/src/runtime/,cache.o pool.o machine.o)
UNIT_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c))
GENERATED = $(BUILD)/generated

# Every CONFIG shares one bundle. Where it cannot be made, as under sudo without Node.js, the last one is kept.
STUDIO = build/studio
CAN_BUNDLE := $(and $(wildcard src/studio/node_modules/esbuild),$(shell command -v npm))
HAS_STUDIO := $(or $(CAN_BUNDLE),$(wildcard $(STUDIO)/studio.js))
STUDIO_FILES = /=$(STUDIO)/index.html $(foreach name,studio.js studio.css,/studio/$(name)=$(STUDIO)/$(name))
REFERENCE = $(GENERATED)/reference.html
SERVED_FILES = $(if $(HAS_STUDIO),$(STUDIO_FILES),/=src/http/no_studio.html) \
	/docs=$(REFERENCE) $(foreach name,reference.css reference.js,/docs/$(name)=api/reference/$(name)) \
	$(foreach file,$(sort $(wildcard api/examples/meshes/*)),/studio/samples/$(notdir $(file))=$(file))

.PHONY: all install uninstall dist deb run test test-unit test-http test-studio test-threads coverage bench arm64-kernel \
	docs lint format clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/facewarp $(BUILD)/$(SONAME)

# A folder that embeds data adds its rules, and its objects to OBJECTS.
include $(wildcard src/*/*.mk)

$(BUILD)/facewarp: $(filter-out $(BUILD)/src/library/%,$(OBJECTS))
	$(LINK) $^ $(LIBRARIES) $(SERVER_LIBRARIES) -o $@

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(SONAME),-z,defs,--version-script,src/library/exports.map $^ $(LIBRARIES) -o $@

$(BUILD)/src/%.o: src/%.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) $(if $(WERROR),-Werror) $(EXTRA) -c $< -o $@

# Only Draco's interface needs C++. The sanitizer's checks of C++ types would need a C++ linker.
LANGUAGE_CC = -std=c++17 -Isrc -fvisibility-inlines-hidden -fsized-deallocation -fno-sanitize=vptr \
	$(if $(findstring clang,$(CC)),-fno-sanitize=function)
$(BUILD)/src/%.o: src/%.cc Makefile
	@mkdir -p $(@D)
	$(filter-out $(LANGUAGE),$(COMPILE)) $(LANGUAGE_CC) $(filter-out %-prototypes,$(WARNINGS)) $(if $(WERROR),-Werror) \
		-c $< -o $@

$(BUILD)/src/numeric/kernel_portable.o: EXTRA = -ffp-contract=fast
$(BUILD)/src/numeric/kernel_avx2.o: EXTRA = -ffp-contract=fast -mavx2 -mfma
$(BUILD)/src/numeric/kernel_avx512.o: EXTRA = -ffp-contract=fast -mavx512f
$(BUILD)/src/http/routes.o: EXTRA = -Wa,-I$(GENERATED)
$(BUILD)/src/http/routes.o: $(GENERATED)/openapi.json

$(GENERATED)/openapi.json: api/openapi.yaml
	@mkdir -p $(@D)
	$(PYTHON) -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin.buffer), sys.stdout)' < $< > $@

# Folders are listed too, since deleting a file changes only them.
$(STUDIO)/studio.js: $(if $(CAN_BUNDLE),$(shell find src/studio -name node_modules -prune -o -print))
	npm --prefix src/studio run --silent --no-update-notifier build
	@touch $@

$(GENERATED)/reference.html: api/openapi.yaml $(wildcard api/reference/*.py)
	@mkdir -p $(@D)
	$(PYTHON) -B -m api.reference < $< > $@

$(GENERATED)/files.c: $(if $(CAN_BUNDLE),$(STUDIO)/studio.js) $(REFERENCE) FORCE
	@$(PYTHON) src/http/embed.py $@ $(SERVED_FILES)

$(GENERATED)/files.o: $(GENERATED)/files.c Makefile
	$(COMPILE) $(WARNINGS) -c $< -o $@

$(BUILD)/tests/%.o: tests/%.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -Wall -Wextra -c $< -o $@

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
	$(LINK) $^ $(LIBRARIES) $(SERVER_LIBRARIES) $(shell pkg-config --libs check 2>/dev/null) -o $@

# A program that loads a sanitized library must be linked with the sanitizers too, so the pkg-config file says so.
install: all
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(BUILD)/facewarp
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" docs/facewarp.1
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/facewarp" $(HEADERS)
	install -D -m 755 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libfacewarp.so"
	install -D -m 644 /dev/null "$(DESTDIR)$(LIBDIR)/pkgconfig/facewarp.pc"
	printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(subst $(PREFIX)/,$${prefix}/,$(LIBDIR))' \
		'includedir=$(subst $(PREFIX)/,$${prefix}/,$(INCLUDEDIR))' '' \
		'Name: facewarp' 'Description: Clones facial expressions between 3D meshes' 'Version: $(VERSION)' \
		'Cflags: -I"$${includedir}"' 'Libs: $(strip -L"$${libdir}" -lfacewarp $(filter -fsanitize=%,$(LINK)))' \
		> "$(DESTDIR)$(LIBDIR)/pkgconfig/facewarp.pc"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/facewarp" "$(DESTDIR)$(MANDIR)/man1/facewarp.1" \
		$(patsubst %,"$(DESTDIR)$(LIBDIR)/%",$(SONAME) libfacewarp.so pkgconfig/facewarp.pc) \
		$(patsubst include/%,"$(DESTDIR)$(INCLUDEDIR)/%",$(HEADERS))
	[ ! -d "$(DESTDIR)$(INCLUDEDIR)/facewarp" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(INCLUDEDIR)/facewarp"

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=facewarp-$(VERSION)/ -o $(BUILD)/facewarp-$(VERSION).tar.gz HEAD

deb:
	@.ci/install-packages build deb
	@.ci/install-studio
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory $(JOBS) install DESTDIR=$(BUILD)/deb PREFIX=/usr \
		LIBDIR=/usr/lib/$$($(CC) -print-multiarch)
	docker/debian/build $(BUILD)/deb $(BUILD) $(VERSION)

run:
	@.ci/install-packages build
	@.ci/install-packages examples || echo "Going on without curl, which the examples use." >&2
	@.ci/install-studio || echo "Going on without installing the studio." >&2
	@$(MAKE) --no-print-directory $(JOBS) all
	$(BUILD)/facewarp serve $(ARGS)

test:
	@.ci/install-packages build test
	@.ci/install-studio
	@$(MAKE) --no-print-directory $(JOBS) all $(BUILD)/unit-tests
	@$(MAKE) --no-print-directory -j1 test-unit test-http

test-unit: $(BUILD)/unit-tests
	$<

test-http: all
	FACEWARP_TEST_BINARY=$(abspath $(BUILD)/facewarp) $(PYTHON) -m pytest -q -rs -p no:cacheprovider tests/http

test-studio:
	@.ci/install-packages build browser
	@.ci/install-studio
	@$(MAKE) --no-print-directory $(JOBS) all
	FACEWARP_TEST_BINARY=$(abspath $(BUILD)/facewarp) PYTHON=$(PYTHON) \
		node --test --test-concurrency=1 tests/studio/*.test.mjs

bench:
	@.ci/install-packages build bench
	@$(MAKE) --no-print-directory $(JOBS) all
	FACEWARP_TEST_BINARY=$(abspath $(BUILD)/facewarp) $(PYTHON) -B tests/bench/run.py $(ARGS)

THREAD_SUITES = cache library pool store tasks
THREAD_TESTS = $(patsubst %,tests/http/server/test_%.py,contention load logs serve shutdown store streaming)

# OpenBLAS is not instrumented, so the sanitizer would not see how its own threads take turns.
# The soak judges resident memory, which the sanitizer multiplies.
test-threads: export OPENBLAS_NUM_THREADS = 1
test-threads:
	@.ci/install-packages build test
	@$(MAKE) --no-print-directory $(JOBS) CONFIG=tsan build/tsan/facewarp build/tsan/unit-tests
	for suite in $(THREAD_SUITES); do CK_RUN_SUITE=$$suite build/tsan/unit-tests || exit; done
	FACEWARP_TEST_BINARY=$(abspath build/tsan/facewarp) $(PYTHON) -m pytest -q -p no:cacheprovider \
		$(THREAD_TESTS) -k 'not soak'

coverage:
	@.ci/install-packages coverage
	[ ! -d build/coverage ] || find build/coverage -name '*.gcda' -delete
	@$(MAKE) --no-print-directory CONFIG=coverage test
	gcovr --filter src/ --sort-uncovered --print-summary --fail-under-line 90 build/coverage/src

arm64-kernel:
	@$(MAKE) --no-print-directory BUILD=build/arm64 \
		CC="clang --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include" \
		build/arm64/src/numeric/kernel_paths.o build/arm64/src/numeric/kernel_portable.o

# The program is first built without the page /docs, which may refer to schemas that are yet to be generated.
docs:
	@$(MAKE) --no-print-directory $(JOBS) REFERENCE=src/http/no_studio.html $(BUILD)/facewarp
	$(PYTHON) -B api/generate.py $(BUILD)/facewarp
	@$(MAKE) --no-print-directory $(JOBS) $(BUILD)/facewarp

lint:
	@.ci/install-packages build test lint
	@.ci/lint

format:
	clang-format -i $(shell git ls-files -co --exclude-standard '*.c' '*.cc' '*.h')
	PATH="$$PATH:build/tools/bin" ruff format
	$(if $(CAN_BUNDLE),npm --prefix src/studio run --silent format)

clean:
	rm -rf build

-include tests/fuzz/fuzz.mk
-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
