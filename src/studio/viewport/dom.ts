export function part(name: string, text = ''): HTMLDivElement {
  const element = document.createElement('div');
  element.className = `viewport-${name}`;
  element.textContent = text;
  return element;
}
