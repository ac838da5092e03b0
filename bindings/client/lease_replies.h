/* What each reply of the engine means to a leaseholder. */
#pragma once

#include "bindings/client/leaseholder.h"

/* An offer's reply may overtake others, so its tag stands outside their sequence: it is this mark
 * on the tag of the request before it. */
#define HOP_OFFER_MARK (UINT64_C(1) << 63)

/* `reply` is in the inbox's next arena. */
void hop_leaseholder_hear(hop_leaseholder *holder, const Twohop__Wire__Reply *reply);
