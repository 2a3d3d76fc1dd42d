# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
- apiVersion: applicationconnector.kyma-project.io/v1alpha1
  kind: ApplicationClient
  metadata:
    name: active
  spec:
    application: erp
    certificate: |
      -----BEGIN CERTIFICATE-----
      MIIBhjCCASygAwIBAgIUTlMJP9bwtSK0wOWrtA90NdRqE1YwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAwwEa3ltYTAgFw0yNjEyMzEwNDQxMDRaGA8yMTI2MTIwNzA0NDYw
      NFowDjEMMAoGA1UEAwwDZXJwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEBIMe
      okBxM48cBAZ4WWEeVPDr1DtPcXkfSLc0pQN1hUpiD25fLq42SxtOJFW44wmJTkmM
      w4PZjondpv/h01C1M6NlMGMwHQYDVR0OBBYEFNB4Vj59zOP8YKuudB95Aqz8f24C
      MAwGA1UdEwEB/wQCMAAwEwYDVR0lBAwwCgYIKwYBBQUHAwIwHwYDVR0jBBgwFoAU
      Skgpr6WVVf0VmJGMdfSntITwt+owCgYIKoZIzj0EAwIDSAAwRQIhAO8ga4CKCwq+
      QVm8jaXLsqWe+nwC9qlJeujJAxIcIdwzAiAdfDCy2TnSYxcXI13QHRlHXeriiJbw
      hHBKoNLAguDKfQ==
      -----END CERTIFICATE-----
    issuer: |
      -----BEGIN CERTIFICATE-----
      MIIBSTCB8aADAgECAghMOjCUuGED4jAKBggqhkjOPQQDAjAPMQ0wCwYDVQQDDARr
      eW1hMCAXDTI2MTIzMTA0NDEwNFoYDzIxMjYxMjA3MDQ0NjA0WjAPMQ0wCwYDVQQD
      DARreW1hMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAENPWUcB9ldzSg9z5di6M4
      FsAuFoyZTUmfeeIDhJ73Gy/cxcbwFeOGj1bnbPl6qsOs82WhYhJs/fm4kOsYplVS
      PaM1MDMwHQYDVR0OBBYEFEpIKa+llVX9FZiRjHX0p7SE8LfqMBIGA1UdEwEB/wQI
      MAYBAf8CAQAwCgYIKoZIzj0EAwIDRwAwRAIgRIZK7WyB2fWzDwEPAsEphqWDH77f
      Jxt9NBaRVn/MTfkCIAEqM0mEM/C6ChTKrUdMh4b5mKMSx/yRngJynvVT8xiu
      -----END CERTIFICATE-----
    revoked: false
  status:
    applicationUID: 9409e8ec-df91-42fb-81e2-ca27f1a2f50f
    fingerprint: 59a79a9b65817f1e03a3001bc991f1bc3bd852fa9e3d96e6bf381273e88a4a83
    message: The ingress trusts it.
    notAfter: '2126-12-07T04:46:04Z'
    observedGeneration: 1
    state: Active
- apiVersion: applicationconnector.kyma-project.io/v1alpha1
  kind: ApplicationClient
  metadata:
    name: revoked
  spec:
    application: erp
    certificate: |
      -----BEGIN CERTIFICATE-----
      MIIBhzCCASygAwIBAgIUM5KjVgpx9esnp5upaIXFhGZQZbAwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAwwEa3ltYTAgFw0yNjEyMzEwNDQxMDRaGA8yMTI2MTIwNzA0NDYw
      NFowDjEMMAoGA1UEAwwDZXJwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE1MzZ
      5TxAFuu4d/OHvopVtU/jVcpzb59l2OfsLEwq71N/KM9w7pwI/tjon3/6AANail51
      gTFWpwWNJ20SlvvNhKNlMGMwHQYDVR0OBBYEFLYwEY5/MryJupTokdJ3vCjyQngs
      MAwGA1UdEwEB/wQCMAAwEwYDVR0lBAwwCgYIKwYBBQUHAwIwHwYDVR0jBBgwFoAU
      wMRvFnUmfhJSr6ytJJdpeJ3iUvEwCgYIKoZIzj0EAwIDSQAwRgIhAICeA31hNr07
      TSDXyOFyBjvZXUPrBeRFi9JM9KCcqHLkAiEAnOcfOGLsqufNEKKVufJ2XhN9OLxb
      EbkrN+wg13jGyiw=
      -----END CERTIFICATE-----
    issuer: |
      -----BEGIN CERTIFICATE-----
      MIIBSzCB8aADAgECAghEiZWUMr0TpDAKBggqhkjOPQQDAjAPMQ0wCwYDVQQDDARr
      eW1hMCAXDTI2MTIzMTA0NDEwNFoYDzIxMjYxMjA3MDQ0NjA0WjAPMQ0wCwYDVQQD
      DARreW1hMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE0Pgx2gXsEdFLi8ZmoOo/
      nw4mlt5uRLoVOIkgvfoMMzwPP3BJzsSjm4SRJ/djeALKfdMDPLhyw7Eru51TTuAT
      C6M1MDMwHQYDVR0OBBYEFMDEbxZ1Jn4SUq+srSSXaXid4lLxMBIGA1UdEwEB/wQI
      MAYBAf8CAQAwCgYIKoZIzj0EAwIDSQAwRgIhAMJnjXaXHZmEv3gLxnfTaSCFgDXE
      NsQ38To2Htf9g/iTAiEArlwUJh2TjYjJ/cQXbmzmKZ6MLckYjWdUlqdiksFrVcU=
      -----END CERTIFICATE-----
    revoked: true
  status:
    applicationUID: 9409e8ec-df91-42fb-81e2-ca27f1a2f50f
    fingerprint: 27428050b85a318aacc608b7b4686dbe4b98572887c4756c2a9540fdd5bec647
    message: It is revoked, also on open connections.
    notAfter: '2126-12-07T04:46:04Z'
    observedGeneration: 2
    state: Revoked
- apiVersion: applicationconnector.kyma-project.io/v1alpha1
  kind: ApplicationClient
  metadata:
    name: deleted
  spec:
    application: erp
    certificate: |
      -----BEGIN CERTIFICATE-----
      MIIBhjCCASygAwIBAgIUKqrt7/FOq3ZTOMA/mL1BifkcAzYwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAwwEa3ltYTAgFw0yNjEyMzEwNDQxMDRaGA8yMTI2MTIwNzA0NDYw
      NFowDjEMMAoGA1UEAwwDZXJwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE2U0U
      fJbiR2xdUlO2AjCEtNAvyfsZd4WxGKpZo3Gk0VR44jFaapKYlkBUW91faMhlRPq7
      my2SQd+a8DxjPEyuSKNlMGMwHQYDVR0OBBYEFBBXQPf7ettzGpXdWk0MUUuJvbb2
      MAwGA1UdEwEB/wQCMAAwEwYDVR0lBAwwCgYIKwYBBQUHAwIwHwYDVR0jBBgwFoAU
      9mRQeYxenODzW/utGvIoPKKz0o8wCgYIKoZIzj0EAwIDSAAwRQIgW/9TUha0qqda
      TKW821GZ6EgaGmz1bLBrXhU5mOi4tpMCIQCYSSeIZ+FdTyg3ZsVrYKnqsJH7yEZs
      fCQNUnr6Iq73Hg==
      -----END CERTIFICATE-----
    issuer: |
      -----BEGIN CERTIFICATE-----
      MIIBSjCB8aADAgECAggj5LmQZazMoDAKBggqhkjOPQQDAjAPMQ0wCwYDVQQDDARr
      eW1hMCAXDTI2MTIzMTA0NDEwNFoYDzIxMjYxMjA3MDQ0NjA0WjAPMQ0wCwYDVQQD
      DARreW1hMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4yKPhiaAJJ2Dhjml3/Kc
      aXoPZO6z9L06hRcgBdRiI+YdmAXGRS5e9vVij0wxWMLbSEHZQQjjWr5kEnDbcm6h
      faM1MDMwHQYDVR0OBBYEFPZkUHmMXpzg81v7rRryKDyis9KPMBIGA1UdEwEB/wQI
      MAYBAf8CAQAwCgYIKoZIzj0EAwIDSAAwRQIhAJaRPDOk+5LRzdasD/kw12786FnO
      5QWNT58SzA/DS8OOAiBpsiNZh9eg2qIyY2c/x8XsolkGwtbRzF2gvmr4co6Vgg==
      -----END CERTIFICATE-----
- apiVersion: applicationconnector.kyma-project.io/v1alpha1
  kind: ApplicationClient
  metadata:
    name: revoked-and-deleted
  spec:
    application: erp
    certificate: |
      -----BEGIN CERTIFICATE-----
      MIIBhjCCASygAwIBAgIUNfTaPHjGdCDE9wiR2sUZQow1iXswCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAwwEa3ltYTAgFw0yNjEyMzEwNDQxMDRaGA8yMTI2MTIwNzA0NDYw
      NFowDjEMMAoGA1UEAwwDZXJwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE2aOD
      OVZ9ZURYfpDESqUApTyQDLV9o4q0+gieXK8sl1hHlejy5F4FAk7zHYEE3H/MlcVt
      Fifz4FZC/q/3u6BQWaNlMGMwHQYDVR0OBBYEFDdwajjwa+xlbWJHrk7kokwUy6tA
      MAwGA1UdEwEB/wQCMAAwEwYDVR0lBAwwCgYIKwYBBQUHAwIwHwYDVR0jBBgwFoAU
      pTe3xxkALjoILLS0w54oNdoddNkwCgYIKoZIzj0EAwIDSAAwRQIhALp+cNskDdHA
      NO+Nen9fzAHeSSCndljyOd4XJmoAYz5YAiAIib/xpZnPm4dpOglGdaX8RQoPjGLe
      5y/bDATIGlugvA==
      -----END CERTIFICATE-----
    issuer: |
      -----BEGIN CERTIFICATE-----
      MIIBSzCB8aADAgECAgh6PrZMoFTwhzAKBggqhkjOPQQDAjAPMQ0wCwYDVQQDDARr
      eW1hMCAXDTI2MTIzMTA0NDEwNFoYDzIxMjYxMjA3MDQ0NjA0WjAPMQ0wCwYDVQQD
      DARreW1hMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEC/E5i3XUZ3ZveXrbdAcM
      gDkU0WGw/zpcUBzLP+GYqwArrH3jUoJ/RvXEEi6AwWD2fSL2dttn6eTsGVM6R+f1
      NaM1MDMwHQYDVR0OBBYEFKU3t8cZAC46CCy0tMOeKDXaHXTZMBIGA1UdEwEB/wQI
      MAYBAf8CAQAwCgYIKoZIzj0EAwIDSQAwRgIhAP95V/J7vPnuBmMsLTBB13zhcLEC
      01gdu53vCcjV6qiXAiEAqCsF8WjLUy+O8KpXLC4E3Jq0Rx6CKIb5jbSGxHoPbMI=
      -----END CERTIFICATE-----
