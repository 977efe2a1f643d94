# Installs what explains the command: the manual, the man pages and the shells' completions.

install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES completions/gpuwhy.bash RENAME gpuwhy
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completions/_gpuwhy DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

if(NOT GPUWHY_MAN_PAGES)
  return()
endif()
find_program(SCDOC scdoc)
if(NOT SCDOC)
  message(FATAL_ERROR "The man pages need scdoc. Install it, or pass -DGPUWHY_MAN_PAGES=OFF.")
endif()

file(GLOB man_sources CONFIGURE_DEPENDS man/*.scd)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
set(man_pages "")
foreach(source IN LISTS man_sources)
  cmake_path(GET source STEM LAST_ONLY name)
  set(page ${PROJECT_BINARY_DIR}/man/${name})
  add_custom_command(OUTPUT ${page} DEPENDS ${source} COMMAND ${SCDOC} < ${source} > ${page})
  list(APPEND man_pages ${page})
endforeach()
add_custom_target(gpuwhy_man ALL DEPENDS ${man_pages})
add_dependencies(gpuwhy_command gpuwhy_man)
install(FILES ${man_pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
