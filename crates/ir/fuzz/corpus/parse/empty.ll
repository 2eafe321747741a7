; The fuzzer adds its finds beside this file.
