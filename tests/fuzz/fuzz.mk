# The fuzz targets: in the unit tests, which replay tests/fuzz/corpus, and under libFuzzer.
FUZZ_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/libfuzzer.c,$(wildcard tests/fuzz/*.c))) $(BUILD)/src/cli/options.o
FLAGS_fuzz = $(FLAGS_asan) -fsanitize=fuzzer-no-link
FUZZ_CC = clang
TARGET = $(notdir $(wildcard tests/fuzz/corpus/*))
SECONDS = 300

.PHONY: fuzz

$(BUILD)/unit-tests: $(FUZZ_OBJECTS)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/libfuzzer.o $(FUZZ_OBJECTS) $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
	$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) $(SERVER_LIBRARIES) -o $@

# New inputs collect in build/fuzz/corpus, so a run goes on from the last. One that fails is saved in build/fuzz.
fuzz:
	@.ci/install-packages build fuzz
	@$(MAKE) --no-print-directory $(JOBS) CONFIG=fuzz CC="$(FUZZ_CC)" build/fuzz/fuzzer
	for target in $(TARGET); do \
		mkdir -p build/fuzz/corpus/$$target && \
		FUZZ_TARGET=$$target OPENBLAS_NUM_THREADS=1 build/fuzz/fuzzer -max_total_time=$(SECONDS) -max_len=8192 \
			-timeout=90 -malloc_limit_mb=128 -rss_limit_mb=1024 -print_final_stats=1 -dict=tests/fuzz/dictionaries/$$target.dict \
			-artifact_prefix=build/fuzz/$$target- build/fuzz/corpus/$$target tests/fuzz/corpus/$$target || exit; \
	done

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
