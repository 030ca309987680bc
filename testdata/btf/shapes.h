/* Types that the BTF fixtures of a kernel and of a module share. */
struct inode {
	unsigned short mode;
	unsigned long number;
};

enum state {
	STATE_FAILED = -1,
	STATE_IS_OPEN,
};

struct file {
	long flags;
	struct inode *inode;
	union {
		struct {
			unsigned char kind : 3, cloned : 1;
		};
		int word;
	};
	char name[16];
	enum state state;
	struct connection *connection; /* only the module defines it */
};

struct pair {
	void *pointer;
	long length;
};

struct large {
	long words[4];
};

long sink(long value, ...);
