export const token = () => localStorage.getItem("voxsync.token") ?? "";
