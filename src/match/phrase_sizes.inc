/* Generated from catalog/ by `./dev generate`. Do not edit. */
enum { GWI_MOST_PHRASES = 4096, GWI_PHRASE_BYTES = 131072 };
