# How a folder of src/ adds to the library, beyond target_sources.

# core_sources(FILE...): adds files that need only libc, and that also ship in the two-file core.
function(core_sources)
  target_sources(gpuwhy_objects PRIVATE ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME part)
  list(TRANSFORM ARGN PREPEND ${part}/)
  set_property(TARGET gpuwhy_objects APPEND PROPERTY GPUWHY_CORE_SOURCES ${ARGN})
endfunction()

# Joins those files into gpuwhy_core.c and gpuwhy_core.h.
function(bundle_core)
  get_target_property(sources gpuwhy_objects GPUWHY_CORE_SOURCES)
  file(GLOB headers CONFIGURE_DEPENDS
       base/*.h catalog/*.h catalog/*.inc error/*.h ../include/gpuwhy/*.h)
  set(core ${PROJECT_BINARY_DIR}/core)
  add_custom_command(
      OUTPUT ${core}/gpuwhy_core.c ${core}/gpuwhy_core.h
      COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR} -D OUT=${core} "-DSOURCES=${sources}"
              -P ${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake
      DEPENDS ${sources} ${headers} ${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake
      VERBATIM)
  add_custom_target(gpuwhy_core ALL DEPENDS ${core}/gpuwhy_core.c)
endfunction()

# embed(NAME FILE...): lets the library include the files' text as NAME.inc.
function(embed name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
  add_custom_command(
      OUTPUT ${output} DEPENDS ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
      COMMAND ${CMAKE_COMMAND} "-DINPUTS=${ARGN}" -D OUTPUT=${output}
              -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_target(gpuwhy_embed_${name} DEPENDS ${output})
  add_dependencies(gpuwhy_objects gpuwhy_embed_${name})
  target_include_directories(gpuwhy_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
