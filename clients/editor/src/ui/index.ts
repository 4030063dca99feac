export { Button, IconButton } from "./button.js";
export { Dialog, askToConfirm } from "./dialog.js";
export { Field } from "./field.js";
export { Menu, type MenuItem } from "./menu.js";
export { Overlays } from "./overlays.js";
export { type Shortcut, isTyping, useShortcuts } from "./shortcuts.js";
export { counted } from "./spell.js";
export { Tabs } from "./tabs.js";
export { isShown, messageOf, toast, toastError } from "./toasts.js";
