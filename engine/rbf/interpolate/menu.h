/* The few settings that all the cells of a surface try. */
#ifndef RBF_INTERPOLATE_MENU_H
#define RBF_INTERPOLATE_MENU_H

#include "rbf/interpolate/local.h"

/* The best single setting comes first. */
radial_status choose_menu(struct fit *fit, const struct site_tree *tree,
                          const struct local_rules *rules, struct menu *out);

#endif
