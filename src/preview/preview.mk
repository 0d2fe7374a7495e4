# Labels are set in GNU Unifont, which is compiled in, since shapes are named in any script.
UNIFONT ?= /usr/share/unifont/unifont.hex
OBJECTS += $(GENERATED)/glyphs.o

$(GENERATED)/glyphs.c: $(UNIFONT) src/preview/embed.py
	@mkdir -p $(@D)
	$(PYTHON) -B src/preview/embed.py $< $@

$(GENERATED)/glyphs.o: $(GENERATED)/glyphs.c
	$(COMPILE) -c $< -o $@
