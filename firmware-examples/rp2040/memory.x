MEMORY
{
  FLASH     : ORIGIN = 0x10000000, LENGTH = 256K
  MODEL     : ORIGIN = 0x10040000, LENGTH = 1792K
  /* The stack. It lies lowest, so that an overflow cannot reach the workspace. */
  RAM       : ORIGIN = 0x20000000, LENGTH = 8K
  WORKSPACE : ORIGIN = 0x20002000, LENGTH = 256K
}

INCLUDE regions.x
