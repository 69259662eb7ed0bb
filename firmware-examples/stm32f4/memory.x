MEMORY
{
  /* Sectors 0 to 4. */
  FLASH     : ORIGIN = 0x08000000, LENGTH = 128K
  MODEL     : ORIGIN = 0x08020000, LENGTH = 896K
  /* The stack. It lies lowest, so that an overflow cannot reach the workspace. */
  RAM       : ORIGIN = 0x20000000, LENGTH = 8K
  WORKSPACE : ORIGIN = 0x20002000, LENGTH = 120K
}

INCLUDE regions.x
