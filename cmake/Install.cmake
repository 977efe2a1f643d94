# Every path in the installed tree is relative, so that the tree can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpuwhy)

install(TARGETS gpuwhy gpuwhy_static EXPORT gpuwhy)
if(GPUWHY_COMMAND)
  install(TARGETS gpuwhy_command EXPORT gpuwhy)
  install(TARGETS gpuwhy_watch gpuwhy_preload gpuwhy_witness
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpuwhy)
  install(FILES $<TARGET_FILE_DIR:gpuwhy_preload>/libgpuwhy-preload.before-libasan.so
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpuwhy)
endif()
install(DIRECTORY include/gpuwhy TYPE INCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/core DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuwhy)

install(EXPORT gpuwhy NAMESPACE gpuwhy:: FILE gpuwhy-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/gpuwhy-config.cmake.in gpuwhy-config.cmake @ONLY)
write_basic_package_version_file(gpuwhy-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpuwhy-config.cmake
              ${PROJECT_BINARY_DIR}/gpuwhy-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/gpuwhy.pc.in gpuwhy.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpuwhy.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
