/* gpuwhy's own records within a log, as JSON or as text. */
#ifndef GWI_REPORTS_H
#define GWI_REPORTS_H

#include "scan/job/suspects.h"

enum {
    GWI_MAX_REPORT_LINE = 1 << 20
};

/* Where a record's JSON seems to start in a line, or NULL. */
const char *gwi_json_record_in(const char *start, const char *end);

/* Each returns false if it is no record. The JSON runs to the spot's end. */
bool gwi_read_json_record(gwi_suspects *suspects, const gwi_spot *spot, const char *json);

/* Leaves `lines` at the record's last line. */
bool gwi_read_text_record(gwi_suspects *suspects, const gwi_spot *spot, gwi_lines *lines);

#endif
