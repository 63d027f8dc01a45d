.PHONY: reference
reference: $(BUILD)/radial
	$< bindings/lua/write_reference.lua > $(BUILD)/reference.md
	mv $(BUILD)/reference.md doc/reference.md
