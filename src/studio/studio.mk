# The character that the Rig screen offers is made by the build, from the project's generator.
# Its beard and brow cards are there to trouble tests, and would not grace a first screen.
ifneq ($(HAS_STUDIO),)
SERVED_FILES += /studio/samples/character.glb=$(GENERATED)/character.glb
$(GENERATED)/files.c: $(GENERATED)/character.glb
endif

$(GENERATED)/character.glb: src/studio/sample/character.py $(wildcard api/examples/generator/*.py)
	@mkdir -p $(@D)
	PYTHONPATH=api/examples $(PYTHON) -B $< $@ beard brows
