find_path(LIBDW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
target_include_directories(gpuwhy_internal SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
target_sources(gpuwhy_internal PRIVATE elf_file.c symbols.c)
