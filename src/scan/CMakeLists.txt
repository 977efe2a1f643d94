# Only their headers are needed here: each library is loaded when a scan first needs it.
find_path(PCRE2_INCLUDE_DIR pcre2.h)
find_path(ZLIB_INCLUDE_DIR zlib.h)
if(NOT PCRE2_INCLUDE_DIR OR NOT ZLIB_INCLUDE_DIR)
  message(FATAL_ERROR "gpuwhy reads logs with PCRE2 and zlib, which were not both found. Install "
                      "libpcre2-dev and zlib1g-dev (Debian, Ubuntu) or pcre2-devel and zlib-devel "
                      "(Fedora), or run ./dev build.")
endif()

target_include_directories(gpuwhy_internal PRIVATE ${PCRE2_INCLUDE_DIR} ${ZLIB_INCLUDE_DIR})
target_sources(gpuwhy_internal PRIVATE
    details.c suspects.c input.c knowledge.c lines.c memo.c
    origin.c passage.c pattern.c phrases.c reading.c reports.c
    scan.c show.c sieve.c standing.c)
