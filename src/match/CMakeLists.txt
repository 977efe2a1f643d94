find_path(PCRE2_INCLUDE_DIR pcre2.h)
find_library(PCRE2_LIBRARY pcre2-8)
if(NOT PCRE2_INCLUDE_DIR OR NOT PCRE2_LIBRARY)
  message(FATAL_ERROR "gpuwhy reads messages with PCRE2, which was not found. Install libpcre2-dev "
                      "(Debian, Ubuntu) or pcre2-devel (Fedora), or run ./dev build.")
endif()

target_include_directories(gpuwhy_internal PRIVATE ${PCRE2_INCLUDE_DIR})
target_link_libraries(gpuwhy_internal PRIVATE ${PCRE2_LIBRARY})
target_sources(gpuwhy_internal PRIVATE
    clues.c knowledge.c lookup.c memo.c pattern.c phrases.c reading.c wording.c words.c)
