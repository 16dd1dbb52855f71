/* Circular doubly linked lists without a sentinel, so that a zeroed head is an empty list. */
#ifndef MN_CORE_LIST_H
#define MN_CORE_LIST_H

#include <stddef.h>

struct link {
	struct link *next, *previous;
};

static inline void list_append(struct link **first, struct link *item)
{
	if (!*first) {
		*first = item->next = item->previous = item;
		return;
	}
	item->next = *first;
	item->previous = (*first)->previous;
	item->previous->next = item;
	(*first)->previous = item;
}

static inline void list_remove(struct link **first, struct link *item)
{
	if (*first == item)
		*first = item->next == item ? NULL : item->next;
	item->previous->next = item->next;
	item->next->previous = item->previous;
}

/* The item after `item`, or NULL at the end. */
static inline struct link *list_next(const struct link *first, const struct link *item)
{
	return item->next == first ? NULL : item->next;
}

#define list_for_each(item, first) \
	for (struct link * (item) = (first); (item); (item) = list_next(first, item))

#endif
