MEMORY
{
  FLASH     : ORIGIN = 0x10000000, LENGTH = 256K
  MODEL     : ORIGIN = 0x10040000, LENGTH = 3840K
  /* The stack. It lies lowest, so that an overflow cannot reach the workspace. */
  RAM       : ORIGIN = 0x38000000, LENGTH = 16K
  WORKSPACE : ORIGIN = 0x38004000, LENGTH = 4080K
}

INCLUDE regions.x
