export function startBar() {}
