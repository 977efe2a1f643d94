# What CPack builds: a tarball that works wherever it is unpacked, and a .deb.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME gpuwhy-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpuwhy project" CACHE STRING "The Maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
    "A command and a C library for the failures of CUDA, OpenCL, HIP, Vulkan and
Level Zero. It watches unmodified programs, scans logs, examines a machine, and
checks calls in C and C++. It links no GPU library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is loaded at run time, to demangle names, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libstdc++6)
# Only the static library needs it.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libjansson-dev)
set(control ${PROJECT_BINARY_DIR}/debian)
file(WRITE ${control}/shlibs "libgpuwhy 0 gpuwhy (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)

include(CPack)
