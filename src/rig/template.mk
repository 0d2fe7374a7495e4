# The built-in template is modelled by the generator of the sample heads, and compiled in.
OBJECTS += $(GENERATED)/template_data.o

$(GENERATED)/template_data.c: $(wildcard api/examples/generator/*.py api/examples/generator/template/*.py)
	@mkdir -p $(@D)
	PYTHONPATH=api/examples OPENBLAS_NUM_THREADS=1 $(PYTHON) -B -m generator.template > $@

$(GENERATED)/template_data.o: $(GENERATED)/template_data.c Makefile
	$(COMPILE) $(WARNINGS) -Werror=overflow -c $< -o $@
