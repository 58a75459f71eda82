export function startMembers() {}
