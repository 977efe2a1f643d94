#include "run/report_file.h"

#include <gpuwhy/record.h>

#include "error/json_write.h"
#include "run/line_file.h"
#include "watch/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef char line_text[8 * sizeof(gw_record)];

static size_t spell_path(const char *name, char *path, size_t capacity) {
    gwi_text text = gwi_text_in(path, capacity);
    gwi_rank rank = gwi_own_rank();
    for (; *name; name++) {
        bool stands_in = name[0] == '%' && name[1] && strchr("rhp%", name[1]);
        name += stands_in;
        if (!stands_in || *name == '%')
            gwi_put_bytes(&text, name, 1);
        else if (*name == 'h')
            gwi_put(&text, rank.host);
        else
            gwi_putf(&text, "%" PRIu64, *name == 'r' ? rank.number : (uint64_t)getpid());
    }
    return gwi_finish(&text);
}

int gwi_open_report(const char *name, gwi_report_file *report) {
    char path[PATH_MAX];
    if (spell_path(name, path, sizeof path) >= sizeof path)
        return ENAMETOOLONG;
    *report = (gwi_report_file){.editor = -1, .is_output = gwi_output_to(path) >= 0};
    if ((report->file = gwi_open_line_file(path)) < 0)
        return errno;
    struct stat facts;
    if (fstat(report->file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return 0;
    report->editor = open(path, O_RDWR | O_CLOEXEC);
    if (report->is_output || !realpath(path, report->path))
        report->path[0] = '\0';
    return 0;
}

/* Spaces after the count leave room for any later one. The line ends without a NUL. */
static size_t spell(gw_status finding, uint64_t count, line_text text) {
    char padded[32];
    snprintf(padded, sizeof padded, "%-20" PRIu64, count);
    size_t size = gwi_to_json_with(finding, "count", padded, text, sizeof(line_text));
    text[size] = '\n';
    return size + 1;
}

static void note_error(gwi_report_file *report, int error) {
    report->error = report->error ? report->error : error;
}

/* A lock of the program's output would be the program's too. */
static void lock(const gwi_report_file *report, bool locked) {
    if (!report->is_output && locked)
        gwi_lock_line_file(report->file);
    else if (!report->is_output)
        flock(report->file, LOCK_UN);
}

static off_t append(gwi_report_file *report, gw_status finding, uint64_t count) {
    static line_text text;
    size_t size = spell(finding, count, text), done = 0;
    lock(report, true);
    if (gwi_ends_within_a_line(report->editor) && write(report->file, "\n", 1) < 0)
        note_error(report, errno);
    for (ssize_t written;
         done < size && (written = write(report->file, text + done, size - done)) > 0;)
        done += (size_t)written;
    if (done < size)
        note_error(report, errno);
    off_t end = lseek(report->file, 0, SEEK_CUR);
    /* Half a line would spoil the next one. */
    if (done < size && done > 0 && end >= 0 && !report->is_output &&
        ftruncate(report->file, end - (off_t)done) != 0)
        note_error(report, errno);
    lock(report, false);
    return done < size || end < (off_t)size ? -1 : end - (off_t)size;
}

void gwi_add_to_report(gwi_report_file *report, gw_status finding, gwi_report_line *line) {
    line->is_written = !report->is_output || !gwi_ends_within_a_line(report->editor);
    if (line->is_written)
        line->start = append(report, finding, 1);
}

/* The file may have been emptied since, and have other lines at that place. */
static bool raise_in_place(gwi_report_file *report, gw_status finding, off_t start,
                           uint64_t count) {
    static line_text text, found;
    size_t size = spell(finding, 1, text);
    lock(report, true);
    bool is_there = start >= 0 && pread(report->editor, found, size, start) == (ssize_t)size &&
                    memcmp(text, found, size) == 0;
    if (is_there && pwrite(report->editor, text, spell(finding, count, text), start) < 0)
        note_error(report, errno);
    lock(report, false);
    return is_there;
}

void gwi_finish_in_report(gwi_report_file *report, gw_status finding, gwi_report_line *line,
                          uint64_t count) {
    if (!line->is_written)
        append(report, finding, count > 0 ? count : 1);
    else if (count > 1 && !raise_in_place(report, finding, line->start, count))
        append(report, finding, count - 1);
}
