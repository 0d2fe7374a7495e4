# The face networks come from an npm package, which the lock file pins, and are compiled in.
NETWORKS = src/landmarks/networks
NETWORK_PACKAGE = $(GENERATED)/networks/node_modules/@mediapipe/face_mesh
OBJECTS += $(GENERATED)/networks.o

$(GENERATED)/networks/installed: $(NETWORKS)/package-lock.json
	@command -v npm >/dev/null || { echo "The face networks are an npm package: install npm, or use make run." >&2; exit 1; }
	@mkdir -p $(@D)
	cp $(NETWORKS)/package.json $< $(@D)
	npm ci --prefix $(@D) --prefer-offline --ignore-scripts --no-audit --no-fund --no-update-notifier --silent || \
		{ echo "npm could not install @mediapipe/face_mesh, which has the face networks." >&2; exit 1; }
	@touch $@

$(GENERATED)/networks.c: $(GENERATED)/networks/installed $(wildcard $(NETWORKS)/*.py)
	$(PYTHON) -B $(NETWORKS)/embed.py $(NETWORK_PACKAGE) $@

$(GENERATED)/networks.o: $(GENERATED)/networks.c src/landmarks/networks.h src/numeric/network.h
	$(COMPILE) $(WARNINGS) -c $< -o $@

# These loops over pixels need the vectorizer.
$(addprefix $(BUILD)/src/,numeric/network.o mesh/shading.o): EXTRA = -O3 -fno-trapping-math

# stb_image shifts and multiplies the numbers of a damaged JPEG past the range of an int, which only spoils pixels.
$(BUILD)/src/formats/image.o: EXTRA = -fwrapv -fno-sanitize=shift

$(BUILD)/unit-tests: | $(BUILD)/fixtures/written
$(BUILD)/fixtures/written: tests/unit/face_fixtures.py $(GENERATED)/networks.c $(wildcard api/examples/generator/*.py)
	@mkdir -p $(@D)
	$(PYTHON) -B $< $(NETWORK_PACKAGE) $(@D)
	@touch $@
