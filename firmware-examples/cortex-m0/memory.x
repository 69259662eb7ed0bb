MEMORY
{
  FLASH     : ORIGIN = 0x00000000, LENGTH = 64K
  MODEL     : ORIGIN = 0x00010000, LENGTH = 192K
  /* The end of MODEL, for the code that does not fit in FLASH. Without version 2 it is empty. */
  UPPER     : ORIGIN = 0x0003A000, LENGTH = 24K
  /* The stack. It lies lowest, so that an overflow cannot reach the workspace. */
  RAM       : ORIGIN = 0x20000000, LENGTH = 4K
  WORKSPACE : ORIGIN = 0x20001000, LENGTH = 12K
}

/* The loader and the general loop of format version 2, by their modules' mangled names. */
SECTIONS
{
  .upper : { *(.text.*4load2v2* .text.*6stages3map*) } > UPPER
}

INCLUDE regions.x
