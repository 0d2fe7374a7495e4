const THEME_KEY = 'facewarp-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

function systemTheme(): string {
  return systemIsDark.matches ? 'dark' : 'light';
}

function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? systemTheme();
}

export function followTheme(): void {
  applyTheme();
  systemIsDark.addEventListener('change', applyTheme);
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  if (theme === systemTheme()) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, theme);
  applyTheme();
}
