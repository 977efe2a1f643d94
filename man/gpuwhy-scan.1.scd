gpuwhy-scan(1)

# NAME

gpuwhy-scan - find the GPU failures in logs, the likeliest root cause first

# SYNOPSIS

*gpuwhy scan* [_OPTION_...] [_FILE_|_FOLDER_...]

# DESCRIPTION

Reads files, folders and standard input (*-*). They may hold any program's text,
or the reports of *gpuwhy-run*(1). It groups the failures that repeat, also
across ranks, and explains the one that most likely caused the others. A scan
that takes over half a second shows its progress on a terminal.

# OPTIONS

*-f*, *--follow*
	Read one log, and then print each new kind of failure as it arrives. It is
	printed in full if it is now the likeliest cause. The log may be truncated or
	rotated. The scan ends with the pipe, or on *SIGINT* or *SIGTERM*.

*--json*
	Print a record for each failure, as a line of JSON.

# INPUT

- Lines may end in LF or CRLF, or in the carriage return of a progress bar. They
  may have colour codes and stray binary bytes, or stand within JSON strings.
- The prefixes of Slurm, torchrun, mpirun, Horovod, Ray, Docker, Kubernetes and
  journald are understood.
- The encoding is UTF-8 or another that extends ASCII. UTF-16 and UTF-32 need a
  byte-order mark.
- gzip is unpacked. xz, zstd, bzip2, LZ4, tar, zip, 7z and RAR are refused, with
  the command that unpacks them.
- PNG, JPEG, PDF and ELF files are refused. In a folder they are counted and
  skipped.
- gpuwhy's own records are read as JSON Lines or as text. A probe does not count
  as a failure, and a warning ranks last. Other JSON is read as plain text.

# LIMITS

A log and its lines may be of any size, and memory use stays constant. A long
line is read in overlapping pieces of 4 KiB, so a failure in it may be counted
twice. A JSON record of more than 1 MiB is read as plain text.

One scan tells 256 kinds of failure apart. After that, new places of a status
are grouped together, and new unknown numbers are only counted. A failure of a
rank from 131,072 up is counted, but the rank is not.

# EXIT STATUS

0 if there is no failure, and 1 if there is one. It is 2 if anything could not
be read, such as a later release's record of an unknown API. The rest is still
reported.

# EXAMPLES

```
gpuwhy scan logs/
dmesg | gpuwhy scan - job.out
```

# SEE ALSO

*gpuwhy*(1), *gpuwhy-explain*(1)
