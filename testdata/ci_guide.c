/* The functions that docs/ci.md probes. -DRENAMED renames a member, as Linux 5.14 did. */
volatile long sink;

struct task_struct {
#ifdef RENAMED
	unsigned int __state;
#else
	long state;
#endif
};

#ifdef MODULE
void dev_create(void)
{
	sink = 1;
}
#else
void vfs_read(void *file, char *buf, unsigned long count)
{
	sink = count;
}

void wake_up_process(struct task_struct *p)
{
	sink = (long)p;
}
#endif
