// The second half of the sign-in. A browser sends a cookie to every port of a host, but keeps this to one.
const given = document.getElementById("key");
if (given) {
  localStorage.deviceKey = given.value;
  history.replaceState(null, "", "/");
}

export const key = () => localStorage.deviceKey ?? "";

export const fetchWithKey = (address, options) => fetch(address, { ...options, headers: { "Cockpit-Key": key() } });
