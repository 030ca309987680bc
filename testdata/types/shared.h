/* Types that a kernel and its modules share. */
typedef unsigned char u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef __u16 __be16;
typedef __u32 __be32;
typedef __be16 port_t;

typedef struct {
	int counter;
} atomic_t;

enum slot {
	SLOT_FIRST,
	SLOT_SECOND,
#ifdef NEWER
	SLOT_ADDED,
#endif
	SLOT_LAST,
	SLOT_COUNT
};

enum verdict {
	VERDICT_DROP = -2,
	VERDICT_PASS = 0,
	VERDICT_OK = VERDICT_PASS
};

struct in6_addr {
	__u32 words[4];
};

struct peer {
	u8 state;
#ifdef NEWER
	long added;
#endif
	unsigned int is_open : 1, tries : 9;
	_Bool is_new : 1;
	union {
		__be32 address;
		struct {
			port_t port;
			u8 half;
		};
	};
	struct in6_addr address6;
	struct {
		enum slot slot;
		enum verdict verdict;
	} last[2];
	int (*notify)(struct peer *);
	long counts[SLOT_COUNT];
	void *private;
	u8 mark;
	char name[];
};
