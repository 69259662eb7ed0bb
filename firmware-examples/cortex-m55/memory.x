MEMORY
{
  FLASH     : ORIGIN = 0x00000000, LENGTH = 512K
  MODEL     : ORIGIN = 0x28000000, LENGTH = 8192K
  /* The stack. It lies lowest, so that an overflow cannot reach the workspace. */
  RAM       : ORIGIN = 0x20000000, LENGTH = 16K
  WORKSPACE : ORIGIN = 0x21000000, LENGTH = 4M
}

INCLUDE regions.x
