import { render } from 'preact'
import { useEffect } from 'preact/hooks'
import { SignIn } from './pages/sign-in.tsx'
import { Confirmation, Toast } from './parts/notices.tsx'
import { Shell } from './shell.tsx'
import { language, theme, token, useShared } from './state.ts'

function App() {
  const given = useShared(token)
  const locale = useShared(language)
  const colours = useShared(theme)
  useEffect(() => {
    document.documentElement.lang = locale
    document.documentElement.dataset.theme = colours
  }, [locale, colours])
  return (
    <>
      {given ? <Shell key={given} /> : <SignIn />}
      <Confirmation />
      <Toast />
    </>
  )
}

render(<App />, document.body)
