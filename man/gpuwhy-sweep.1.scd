gpuwhy-sweep(1)

# NAME

gpuwhy-sweep - fail each GPU call of a program in turn

# SYNOPSIS

*gpuwhy sweep* [_OPTION_...] -- _PROGRAM_ [_ARGUMENT_...]

# DESCRIPTION

Runs the program to learn the places of its GPU calls. Then it runs it again
for each place, with the first call there failing. It says whether the program
handled the failure, ignored it, crashed or hung, and gives the command that
reproduces it.

The program must succeed when nothing fails. Its input is empty, and its output
is not shown. Every process that a run starts is ended with that run. Up to
16,384 places are tried.

Standard output is compared with that of two good runs. If those differ only in
their numbers, numbers are ignored. If they differ in more, output is not
compared. Releasing a NULL handle does not count as a mistake.

If threads change the order of calls, a place may be *not reached*. It then gets
no record, and does not fail the sweep.

# OPTIONS

*--timeout* _SECONDS_
	Count a run that takes longer as hung. The default is ten times a good run,
	and at least 10. It may be from 0.001 to 1,000,000.

*-j*, *--jobs* _N_
	Make _N_ runs at once, up to 256. The default is 1, since runs may share files
	or the device's memory.

*--junit* _FILE_
	Also write JUnit XML, with a test case for each place.

*--json*
	Print a record for each place, as a line of JSON.

# ENVIRONMENT

*ASAN_OPTIONS*, *MSAN_OPTIONS*, *TSAN_OPTIONS*, *UBSAN_OPTIONS*
	They are set so that a sanitizer aborts at an error, and looks for no leaks.
	Your own options take precedence.

# EXIT STATUS

0 if every failure was handled, and 1 if not. It is 2 if the program cannot be
swept, as when it fails by itself.

# EXAMPLES

```
gpuwhy sweep --jobs 4 --junit sweep.xml -- ./tests
```

# SEE ALSO

*gpuwhy*(1), *gpuwhy-run*(1)
