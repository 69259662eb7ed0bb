ENTRY(reset)

SECTIONS
{
  .text flash : { LONG(ram + 16K) LONG(reset | 1) *(.text*) *(.rodata*) }
  .ARM.exidx : { *(.ARM.exidx*) }
}
